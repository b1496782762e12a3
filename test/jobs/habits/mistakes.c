/* Harmless mistakes that MPICH and Open MPI both accept pass here too, except under --check.
 *
 * Ranks: 2
 * Ranks: 2 with RINGMPI_CHECK=1
 */
#include "test/jobs/job.h"

#define WORLD MPI_COMM_WORLD
#define EXPECT_TOLERATED(call, error_class) EXPECT_CLASS(call, checks ? (error_class) : MPI_SUCCESS)

static bool checks;

static void test_empty_buffers(void)
{
    int value = 7, position = 0;
    EXPECT_TOLERATED(MPI_Send(MPI_IN_PLACE, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD), MPI_ERR_BUFFER);
    EXPECT_TOLERATED(MPI_Unpack("", 0, &position, &value, 1, MPI_INT, WORLD), MPI_ERR_TRUNCATE);
    EXPECT(value == 7 && position == 0);
    const int ones[] = {1}, zeros[] = {0};
    EXPECT_CLASS(
        MPI_Allgatherv(&value, 1, MPI_INT, MPI_IN_PLACE, ones, zeros, MPI_INT, MPI_COMM_SELF),
        MPI_ERR_BUFFER);
}

static void test_freed_part_of_a_datatype(void)
{
    int size = 0;
    MPI_Datatype part, whole;
    MPI_Type_contiguous(3, MPI_INT, &part);
    MPI_Type_contiguous(2, part, &whole);
    MPI_Datatype copy = part;
    MPI_Type_free(&part);
    EXPECT_TOLERATED(MPI_Type_size(copy, &size), MPI_ERR_TYPE);
    EXPECT(checks || size == 3 * sizeof(int));
    EXPECT_CLASS(MPI_Type_free(&copy), MPI_ERR_TYPE);
    MPI_Type_free(&whole);
    EXPECT_CLASS(MPI_Type_size(copy, &size), MPI_ERR_TYPE);
}

static void test_subarray_of_no_dimension(void)
{
    int size;
    MPI_Datatype scalar;
    EXPECT_TOLERATED(MPI_Type_create_subarray(0, NULL, NULL, NULL, MPI_ORDER_C, MPI_INT, &scalar),
                     MPI_ERR_DIMS);
    if (checks)
        return;
    MPI_Type_size(scalar, &size);
    EXPECT_EQUAL(size, sizeof(int));
    MPI_Type_free(&scalar);
}

static void test_first_dimensions_of_a_grid(void)
{
    int dims[] = {-1, -1}, periods[] = {-1, -1}, coords[] = {-1, -1};
    MPI_Comm grid;
    MPI_Cart_create(WORLD, 2, (int[]){2, 1}, (int[]){5, 0}, false, &grid);
    EXPECT_TOLERATED(MPI_Cart_get(grid, 1, dims, periods, coords), MPI_ERR_ARG);
    EXPECT(checks || (dims[0] == 2 && periods[0] == 5 && coords[0] == world_rank));
    EXPECT(dims[1] == -1 && periods[1] == -1 && coords[1] == -1);
    MPI_Comm_free(&grid);
}

static void test_missing_neighbour(void)
{
    const int neighbours[] = {MPI_PROC_NULL, 1 - world_rank}, weights[] = {1, 1};
    int received[] = {-1, -1};
    MPI_Comm graph;
    EXPECT_TOLERATED(MPI_Dist_graph_create_adjacent(WORLD, 2, neighbours, weights, 2, neighbours,
                                                    weights, MPI_INFO_NULL, false, &graph),
                     MPI_ERR_RANK);
    if (checks)
        return;
    MPI_Neighbor_allgather(&world_rank, 1, MPI_INT, received, 1, MPI_INT, graph);
    EXPECT(received[0] == -1 && received[1] == 1 - world_rank);
    MPI_Comm_free(&graph);
}

static void test_fences(void)
{
    int cells[] = {-1, -1}, other = 1 - world_rank;
    MPI_Win win;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Win_create(cells, sizeof cells, sizeof *cells, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Win_fence(0, win);
    MPI_Put(&world_rank, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    EXPECT_TOLERATED(MPI_Rput(&world_rank, 1, MPI_INT, other, 1, 1, MPI_INT, win, &request),
                     MPI_ERR_RMA_SYNC);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_TOLERATED(MPI_Win_fence(MPI_MODE_NOPRECEDE, win), MPI_ERR_RMA_SYNC);
    EXPECT(checks || (cells[0] == other && cells[1] == other));
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
}

int main(void)
{
    job_start();
    checks = getenv("RINGMPI_CHECK");
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    test_empty_buffers();
    test_freed_part_of_a_datatype();
    test_subarray_of_no_dimension();
    test_first_dimensions_of_a_grid();
    test_missing_neighbour();
    test_fences();
    return job_finish();
}
