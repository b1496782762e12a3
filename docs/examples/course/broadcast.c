/* Rank 0 gives a message to all the others, in one of three ways.
 *
 *     mpiexec -n 16 ./broadcast loop|tree|library BYTES
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank;
static int size;

static void by_loop(char *data, int bytes)
{
    if (rank > 0)
        MPI_Recv(data, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int other = 1; rank == 0 && other < size; other++)
        MPI_Send(data, bytes, MPI_CHAR, other, 0, MPI_COMM_WORLD);
}

/* In each round, every rank that has the data passes it to one that does not. */
static void by_tree(char *data, int bytes)
{
    for (int holders = 1; holders < size; holders *= 2) {
        if (rank < holders && rank + holders < size)
            MPI_Send(data, bytes, MPI_CHAR, rank + holders, 0, MPI_COMM_WORLD);
        else if (rank >= holders && rank < 2 * holders)
            MPI_Recv(data, bytes, MPI_CHAR, rank - holders, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void refuse(void)
{
    if (rank == 0)
        fprintf(stderr, "usage: broadcast loop|tree|library BYTES\n");
    MPI_Finalize();
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int bytes = argc == 3 ? atoi(argv[2]) : 0;
    char *data = bytes > 0 ? calloc((size_t)bytes, 1) : NULL;
    if (!data)
        refuse();

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    if (strcmp(argv[1], "loop") == 0)
        by_loop(data, bytes);
    else if (strcmp(argv[1], "tree") == 0)
        by_tree(data, bytes);
    else if (strcmp(argv[1], "library") == 0)
        MPI_Bcast(data, bytes, MPI_CHAR, 0, MPI_COMM_WORLD);
    else
        refuse();
    double seconds = MPI_Wtime() - start;

    double longest;
    MPI_Reduce(&seconds, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("All %d ranks had it after %.3f ms.\n", size, longest * 1e3);
    free(data);
    MPI_Finalize();
    return 0;
}
