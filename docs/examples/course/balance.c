/* Counts the points of a grid that lie in the Mandelbrot set. Rows through the middle of the set
 * cost far more than those at its edge, so it matters which rank gets which.
 *
 *     mpiexec -n 8 ./balance blocks|cyclic|master
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 96, COLUMNS = 400, ITERATIONS = 1000 };

static int rank;
static int size;

static int is_inside(double real, double imaginary)
{
    double x = 0;
    double y = 0;
    for (int iteration = 0; iteration < ITERATIONS && x * x + y * y <= 4; iteration++) {
        double next_x = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next_x;
    }
    return x * x + y * y <= 4;
}

static int count_row(int row)
{
    int count = 0;
    for (int column = 0; column < COLUMNS; column++)
        count += is_inside(-2 + 2.5 * column / COLUMNS, -1.25 + 2.5 * (row + 0.5) / ROWS);
    return count;
}

static int count_rows(int first, int end, int stride)
{
    int count = 0;
    for (int row = first; row < end; row += stride)
        count += count_row(row);
    return count;
}

/* A row past the last tells a worker to stop. */
static int hand_out_rows(void)
{
    for (int row = 0; row < ROWS + size - 1; row++) {
        MPI_Status status;
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
        MPI_Send(&row, 1, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD);
    }
    return 0;
}

static int ask_for_rows(void)
{
    for (int count = 0;;) {
        int row;
        MPI_Sendrecv(NULL, 0, MPI_INT, 0, 0, &row, 1, MPI_INT, 0, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        if (row >= ROWS)
            return count;
        count += count_row(row);
    }
}

static int count_my_share(const char *way)
{
    if (strcmp(way, "blocks") == 0 || (strcmp(way, "master") == 0 && size == 1))
        return count_rows(ROWS * rank / size, ROWS * (rank + 1) / size, 1);
    if (strcmp(way, "cyclic") == 0)
        return count_rows(rank, ROWS, size);
    if (strcmp(way, "master") == 0)
        return rank == 0 ? hand_out_rows() : ask_for_rows();
    if (rank == 0)
        fprintf(stderr, "usage: balance blocks|cyclic|master\n");
    MPI_Finalize();
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    double start = MPI_Wtime();
    int count = count_my_share(argc == 2 ? argv[1] : "");
    int total;
    MPI_Reduce(&count, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d points are inside, found in %.1f ms.\n", total, (MPI_Wtime() - start) * 1e3);
    MPI_Finalize();
    return 0;
}
