/* Writes a 3-D array, split into one block for each rank, to one file with a collective write.
 * Then reads it back, and prints the best time of each.
 *
 *     mpiexec -n 4 ./checkpoint FILE [EDGE [REPEATS]]
 *
 * The array is EDGE x EDGE x EDGE doubles, and each holds its own index. FILE must be new. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

struct block {
    int lengths[3], starts[3];
    int count;
    MPI_Datatype place; /* in the whole array */
};

/* The last axis gets the most cuts, so that even two ranks interleave in the file. */
static struct block my_block(int edge, int grid[3])
{
    struct block block = {.count = 1};
    int rank, size, cuts[3] = {0, 0, 0};
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 3, cuts);
    for (int axis = 2; axis >= 0; axis--) {
        grid[axis] = cuts[2 - axis];
        int index = rank % grid[axis];
        rank /= grid[axis];
        block.starts[axis] = edge * index / grid[axis];
        block.lengths[axis] = edge * (index + 1) / grid[axis] - block.starts[axis];
        block.count *= block.lengths[axis];
    }
    MPI_Type_create_subarray(3, (int[]){edge, edge, edge}, block.lengths, block.starts, MPI_ORDER_C,
                             MPI_DOUBLE, &block.place);
    MPI_Type_commit(&block.place);
    return block;
}

static void fill(double *cells, const struct block *block, int edge)
{
    for (int z = block->starts[0]; z < block->starts[0] + block->lengths[0]; z++)
        for (int y = block->starts[1]; y < block->starts[1] + block->lengths[1]; y++)
            for (int x = block->starts[2]; x < block->starts[2] + block->lengths[2]; x++)
                *cells++ = ((double)z * edge + y) * edge + x;
}

/* The slowest rank's seconds, from opening the file to closing it. */
static double timed_access(const char *name, int mode, const struct block *block, double *cells)
{
    MPI_File file;
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = -MPI_Wtime();
    MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, 0, MPI_DOUBLE, block->place, "native", MPI_INFO_NULL);
    if (mode == MPI_MODE_RDONLY)
        MPI_File_read_all(file, cells, block->count, MPI_DOUBLE, MPI_STATUS_IGNORE);
    else
        MPI_File_write_all(file, cells, block->count, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static void stop(const char *message)
{
    fprintf(stderr, "checkpoint: %s\n", message);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

int main(int argc, char **argv)
{
    int rank, grid[3];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* Errors on files are returned unless a program asks for this. */
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    int edge = argc > 2 ? atoi(argv[2]) : 256;
    int repeats = argc > 3 ? atoi(argv[3]) : 5;
    if (argc < 2 || edge < 1 || edge > 1024 || repeats < 1)
        stop("give FILE [EDGE [REPEATS]], with EDGE from 1 to 1024");

    struct block block = my_block(edge, grid);
    double *written = calloc((size_t)block.count + 1, sizeof(double));
    double *read = calloc((size_t)block.count + 1, sizeof(double));
    if (!written || !read)
        stop("out of memory");
    fill(written, &block, edge);

    double best_write = 1e9, best_read = 1e9;
    for (int repeat = 0; repeat < repeats; repeat++) {
        if (repeat > 0 && rank == 0)
            MPI_File_delete(argv[1], MPI_INFO_NULL);
        int create = MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_EXCL;
        double seconds = timed_access(argv[1], create, &block, written);
        best_write = seconds < best_write ? seconds : best_write;
        seconds = timed_access(argv[1], MPI_MODE_RDONLY, &block, read);
        best_read = seconds < best_read ? seconds : best_read;
    }
    for (int i = 0; i < block.count; i++)
        if (read[i] != written[i])
            stop("the file does not hold what was written");

    if (rank == 0)
        printf("%d^3 doubles in %d x %d x %d blocks: write %.1f ms, read %.1f ms\n", edge, grid[0],
               grid[1], grid[2], best_write * 1e3, best_read * 1e3);
    free(written);
    free(read);
    MPI_Type_free(&block.place);
    MPI_Finalize();
    return 0;
}
