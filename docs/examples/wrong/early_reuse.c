/* Wrong: the buffer of MPI_Isend is changed before MPI_Wait. */
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank, step = 1;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        MPI_Isend(&step, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
        step++;
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Recv(&step, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
