/* Stands for the reader's own program in the manual's commands. */
#include <mpi.h>

int main(int argc, char **argv)
{
    int one = 1;
    int count;
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Allreduce(&one, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    return count != size;
}
