/* Heat spreads into a square plate whose top edge is held at 100 degrees and the others at 0.
 *
 * Each rank owns a block of the plate, framed by a halo: copies of its neighbours' nearest cells.
 * A step refreshes the halo, then moves each cell to the mean of the four around it.
 *
 *     mpiexec -n 4 ./heat [CELLS_PER_SIDE [STEPS]]
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

struct block {
    MPI_Comm grid;
    int up, down, left, right; /* MPI_PROC_NULL at the plate's edge */
    int rows, columns;         /* without the halo */
    MPI_Datatype column_type;
    double *now, *next;
};

/* Rows and columns count from 1, so that the halo is at 0 and just past the end. */
static int cell(const struct block *block, int row, int column)
{
    return row * (block->columns + 2) + column;
}

/* The first parts get one more when the cells do not divide evenly. */
static int share(int cells, int parts, int part)
{
    return cells / parts + (part < cells % parts);
}

static struct block create_block(int side)
{
    struct block block;
    int size;
    int dims[2] = {0, 0};
    int periods[2] = {0, 0};
    int coords[2];
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 2, dims);
    if (side < dims[0] || side > 40000) {
        fprintf(stderr, "heat: the side must have %d to 40000 cells\n", dims[0]);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 1, &block.grid);
    MPI_Cart_get(block.grid, 2, dims, periods, coords);
    MPI_Cart_shift(block.grid, 0, 1, &block.up, &block.down);
    MPI_Cart_shift(block.grid, 1, 1, &block.left, &block.right);
    block.rows = share(side, dims[0], coords[0]);
    block.columns = share(side, dims[1], coords[1]);
    MPI_Type_vector(block.rows, 1, block.columns + 2, MPI_DOUBLE, &block.column_type);
    MPI_Type_commit(&block.column_type);

    size_t cells = (size_t)(block.rows + 2) * (size_t)(block.columns + 2);
    block.now = calloc(cells, sizeof(double));
    block.next = calloc(cells, sizeof(double));
    if (!block.now || !block.next) {
        perror("heat");
        exit(EXIT_FAILURE);
    }
    for (int column = 1; block.up == MPI_PROC_NULL && column <= block.columns; column++)
        block.now[cell(&block, 0, column)] = block.next[cell(&block, 0, column)] = 100;
    return block;
}

/* A message from MPI_PROC_NULL changes nothing, so the plate's edges keep their temperature. */
static void exchange_halo(struct block *block)
{
    double *now = block->now;
    int rows = block->rows;
    int columns = block->columns;
    MPI_Sendrecv(&now[cell(block, 1, 1)], columns, MPI_DOUBLE, block->up, 0,
                 &now[cell(block, rows + 1, 1)], columns, MPI_DOUBLE, block->down, 0, block->grid,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(&now[cell(block, rows, 1)], columns, MPI_DOUBLE, block->down, 0,
                 &now[cell(block, 0, 1)], columns, MPI_DOUBLE, block->up, 0, block->grid,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(&now[cell(block, 1, 1)], 1, block->column_type, block->left, 0,
                 &now[cell(block, 1, columns + 1)], 1, block->column_type, block->right, 0,
                 block->grid, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&now[cell(block, 1, columns)], 1, block->column_type, block->right, 0,
                 &now[cell(block, 1, 0)], 1, block->column_type, block->left, 0, block->grid,
                 MPI_STATUS_IGNORE);
}

static void relax(struct block *block)
{
    double *now = block->now;
    for (int row = 1; row <= block->rows; row++) {
        for (int column = 1; column <= block->columns; column++) {
            double around = now[cell(block, row - 1, column)] + now[cell(block, row + 1, column)] +
                            now[cell(block, row, column - 1)] + now[cell(block, row, column + 1)];
            block->next[cell(block, row, column)] = around / 4;
        }
    }
    block->now = block->next;
    block->next = now;
}

static double total_heat(const struct block *block)
{
    double total = 0;
    for (int row = 1; row <= block->rows; row++)
        for (int column = 1; column <= block->columns; column++)
            total += block->now[cell(block, row, column)];
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, block->grid);
    return total;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int side = argc > 1 ? atoi(argv[1]) : 64;
    int steps = argc > 2 ? atoi(argv[2]) : 500;
    struct block block = create_block(side);

    for (int step = 0; step < steps; step++) {
        exchange_halo(&block);
        relax(&block);
    }

    int rank;
    double mean = total_heat(&block) / side / side;
    MPI_Comm_rank(block.grid, &rank);
    if (rank == 0)
        printf("After %d steps the mean temperature is %.6f.\n", steps, mean);

    free(block.now);
    free(block.next);
    MPI_Type_free(&block.column_type);
    MPI_Comm_free(&block.grid);
    MPI_Finalize();
    return 0;
}
