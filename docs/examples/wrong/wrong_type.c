/* Wrong: an int is received as a float. The sizes agree, so the result is silently nonsense. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank, sent = 42;
    float got;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        MPI_Send(&sent, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    } else if (rank == 1) {
        MPI_Recv(&got, 1, MPI_FLOAT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("got %g\n", got);
    }
    MPI_Finalize();
    return 0;
}
