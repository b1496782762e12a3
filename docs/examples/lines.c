/* Cuts a 3-D grid of ranks into 1-D lines with MPI_Cart_sub, and sums along each of them. */
#include <mpi.h>
#include <stdio.h>

enum { AXES = 3 };

int main(int argc, char **argv)
{
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int dims[AXES] = {0, 0, 0}; /* zeros leave the choice to MPI */
    int periods[AXES] = {0, 0, 0};
    MPI_Comm grid;
    MPI_Dims_create(size, AXES, dims);
    MPI_Cart_create(MPI_COMM_WORLD, AXES, dims, periods, 1, &grid);

    int rank;
    int coords[AXES];
    MPI_Comm_rank(grid, &rank);
    MPI_Cart_coords(grid, rank, AXES, coords);
    if (rank == 0)
        printf("The grid is %d x %d x %d.\n", dims[0], dims[1], dims[2]);

    for (int axis = 0; axis < AXES; axis++) {
        /* Ranks that differ only along this axis end up in the same communicator. */
        int remain[AXES] = {0, 0, 0};
        remain[axis] = 1;
        MPI_Comm line;
        MPI_Cart_sub(grid, remain, &line);

        /* Rank 0 of a line is the one whose coordinate on the axis is 0. */
        int sum = 0;
        MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, 0, line);
        if (coords[axis] == 0)
            printf("The ranks along %c from (%d, %d, %d) add up to %d.\n", "xyz"[axis], coords[0],
                   coords[1], coords[2], sum);
        MPI_Comm_free(&line);
    }
    MPI_Comm_free(&grid);
    MPI_Finalize();
    return 0;
}
