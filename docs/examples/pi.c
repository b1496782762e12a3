/* Computes pi as the integral of 4 / (1 + x^2) from 0 to 1. Usage: pi [INTERVALS] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank;
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    long intervals = 1000000;
    if (rank == 0 && argc > 1)
        intervals = strtol(argv[1], NULL, 10);
    MPI_Bcast(&intervals, 1, MPI_LONG, 0, MPI_COMM_WORLD);

    double width = 1.0 / (double)intervals;
    double share = 0;
    for (long i = rank; i < intervals; i += size) {
        double x = ((double)i + 0.5) * width;
        share += 4 / (1 + x * x) * width;
    }

    double pi;
    MPI_Reduce(&share, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("pi is about %.10f\n", pi);
    MPI_Finalize();
    return 0;
}
