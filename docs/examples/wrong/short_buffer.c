/* Wrong: the message is longer than the receive's buffer. */
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank;
    double row[100] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        MPI_Send(row, 100, MPI_DOUBLE, 1, 7, MPI_COMM_WORLD);
    else if (rank == 1)
        MPI_Recv(row, 50, MPI_DOUBLE, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
