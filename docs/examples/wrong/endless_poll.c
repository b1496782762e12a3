/* Wrong: rank 0 polls for a message that nobody sends. It never sleeps, so it is never stuck. */
#include <mpi.h>

static void await_message(void)
{
    for (int has_arrived = 0; !has_arrived;)
        MPI_Iprobe(1, 0, MPI_COMM_WORLD, &has_arrived, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        await_message();
    MPI_Finalize();
    return 0;
}
