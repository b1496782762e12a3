// As hello.c.
#include <iostream>
#include <mpi.h>
#include <string>

int main(int argc, char **argv)
{
    std::string library(MPI_MAX_LIBRARY_VERSION_STRING, ' ');
    int length, rank, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Get_library_version(&library[0], &length);
    if (rank == 0)
        std::cout << sum << ' ' << library.substr(0, length) << '\n';
    return MPI_Finalize();
}
