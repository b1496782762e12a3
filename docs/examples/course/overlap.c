/* Each rank smooths a strip of a grid that wraps around. In every step it needs a halo: the nearest
 * row of the strip above and of the strip below. Only its own first and last rows depend on those.
 *
 *     mpiexec -n 4 ./overlap wait|overlap [ROWS]
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 4096, STEPS = 8 };
enum { TAG_UPWARDS, TAG_DOWNWARDS };

/* Rows count from 1, so that the halo is at 0 and at rows + 1. */
static double (*now)[COLUMNS];
static double (*next)[COLUMNS];
static int rows;

static void start_exchange(int above, int below, MPI_Request requests[4])
{
    MPI_Irecv(now[0], COLUMNS, MPI_DOUBLE, above, TAG_DOWNWARDS, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(now[rows + 1], COLUMNS, MPI_DOUBLE, below, TAG_UPWARDS, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(now[1], COLUMNS, MPI_DOUBLE, above, TAG_UPWARDS, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(now[rows], COLUMNS, MPI_DOUBLE, below, TAG_DOWNWARDS, MPI_COMM_WORLD, &requests[3]);
}

static void smooth(int first_row, int last_row)
{
    for (int row = first_row; row <= last_row; row++)
        for (int column = 0; column < COLUMNS; column++)
            next[row][column] =
                (now[row - 1][column] + now[row][column] + now[row + 1][column]) / 3;
}

static void step(int above, int below, int overlaps)
{
    MPI_Request requests[4];
    start_exchange(above, below, requests);
    if (overlaps) {
        smooth(2, rows - 1);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        smooth(1, 1);
        smooth(rows, rows);
    } else {
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        smooth(1, rows);
    }
    double(*old)[COLUMNS] = now;
    now = next;
    next = old;
}

static void create_strip(int rank)
{
    now = malloc((size_t)(rows + 2) * sizeof *now);
    next = malloc((size_t)(rows + 2) * sizeof *next);
    if (!now || !next) {
        perror("overlap");
        exit(EXIT_FAILURE);
    }
    for (int row = 0; row < rows + 2; row++)
        for (int column = 0; column < COLUMNS; column++)
            now[row][column] = next[row][column] = rank;
}

int main(int argc, char **argv)
{
    int rank;
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int overlaps = argc > 1 && strcmp(argv[1], "overlap") == 0;
    rows = argc > 2 ? atoi(argv[2]) : 100;
    if (argc < 2 || (!overlaps && strcmp(argv[1], "wait") != 0) || rows < 2) {
        if (rank == 0)
            fprintf(stderr, "usage: overlap wait|overlap [ROWS, at least 2]\n");
        MPI_Finalize();
        return EXIT_FAILURE;
    }
    create_strip(rank);

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int count = 0; count < STEPS; count++)
        step((rank + size - 1) % size, (rank + 1) % size, overlaps);
    if (rank == 0)
        printf("A step took %.3f ms, and the first cell holds %.6f.\n",
               (MPI_Wtime() - start) / STEPS * 1e3, now[1][0]);

    free(now);
    free(next);
    MPI_Finalize();
    return 0;
}
