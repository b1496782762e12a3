/* Rank 0 works alone for argv[1] milliseconds, and then all ranks share argv[2] more. */
#include <mpi.h>
#include <stdlib.h>

static void work(double milliseconds)
{
    double end = MPI_Wtime() + milliseconds / 1000;
    while (MPI_Wtime() < end) {
    }
}

int main(int argc, char **argv)
{
    int rank;
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0) {
        work(atof(argv[1]));
        for (int other = 1; other < size; other++)
            MPI_Send(NULL, 0, MPI_INT, other, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    work(atof(argv[2]) / size);
    MPI_Finalize();
    return 0;
}
