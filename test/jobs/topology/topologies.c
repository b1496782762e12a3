/* Cartesian grids, graphs and distributed graphs.
 * Ranks: 7
 */
#include "test/jobs/comm/support.h"

static int kind_of(MPI_Comm comm)
{
    int kind;
    MPI_Topo_test(comm, &kind);
    return kind;
}

/* The least difference between the largest and the smallest of three factors. */
static int least_spread(int product)
{
    int least = product;
    for (int small = 1; small * small * small <= product; small++)
        for (int middle = small; small * middle * middle <= product; middle++)
            if (product % (small * middle) == 0 && product / (small * middle) - small < least)
                least = product / (small * middle) - small;
    return least;
}

static void test_dims(void)
{
    for (int nodes = 1 + world_rank; nodes <= 1500; nodes += world_size) {
        int dims[] = {0, 2, 0, 0};
        MPI_Dims_create(2 * nodes, 4, dims);
        EXPECT(dims[0] * dims[2] * dims[3] == nodes && dims[1] == 2);
        EXPECT(dims[0] >= dims[2] && dims[2] >= dims[3]);
        EXPECT_EQUAL(dims[0] - dims[3], least_spread(nodes));
    }
    int tied[3] = {0};
    MPI_Dims_create(5040, 3, tied); /* 20, 18 and 14 are as far apart */
    EXPECT(tied[0] == 21 && tied[1] == 16 && tied[2] == 15);
    int many[40] = {0};
    MPI_Dims_create(2095133040, LENGTH(many), many);
    EXPECT(many[0] == 19 && many[13] == 2 && many[14] == 1 && many[39] == 1);
    EXPECT_CLASS(MPI_Dims_create(7, 2, (int[]){2, 0}), MPI_ERR_DIMS);
    EXPECT_CLASS(MPI_Dims_create(8, 2, (int[]){2, 2}), MPI_ERR_DIMS);
    EXPECT_CLASS(MPI_Dims_create(8, 2, (int[]){-2, 0}), MPI_ERR_DIMS);
}

/* Two open rows of three periodic columns. */
static void check_grid(MPI_Comm grid)
{
    int row = world_rank / 3;
    int column = world_rank % 3;
    int dims[2];
    int periods[2];
    int coords[2];
    int number;
    EXPECT_EQUAL(kind_of(grid), MPI_CART);
    MPI_Cartdim_get(grid, &number);
    EXPECT_EQUAL(number, 2);
    MPI_Cart_get(grid, 2, dims, periods, coords);
    EXPECT(dims[0] == 2 && dims[1] == 3 && !periods[0] && periods[1]);
    EXPECT(coords[0] == row && coords[1] == column);
    MPI_Cart_coords(grid, 5, 2, coords);
    EXPECT(coords[0] == 1 && coords[1] == 2);
    MPI_Cart_rank(grid, (int[]){1, -4}, &number);
    EXPECT_EQUAL(number, 5);

    int source;
    int dest;
    MPI_Cart_shift(grid, 0, 1, &source, &dest);
    EXPECT(source == (row ? column : MPI_PROC_NULL) && dest == (row ? MPI_PROC_NULL : 3 + column));
    MPI_Cart_shift(grid, 1, -7, &source, &dest);
    EXPECT(source == 3 * row + (column + 1) % 3 && dest == 3 * row + (column + 2) % 3);

    EXPECT_CLASS(MPI_Cart_rank(grid, (int[]){2, 0}, &number), MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Cart_shift(grid, 2, 1, &source, &dest), MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Cart_coords(grid, 6, 2, coords), MPI_ERR_RANK);
    EXPECT_CLASS(MPI_Graphdims_get(grid, &source, &dest), MPI_ERR_TOPOLOGY);
}

static void check_subgrid(MPI_Comm grid, int keep_rows, int keep_columns, int first, int step,
                          int count)
{
    MPI_Comm part;
    int ndims;
    int dims[2] = {0};
    int periods[2] = {0};
    int coords[2];
    MPI_Cart_sub(grid, (int[]){keep_rows, keep_columns}, &part);
    expect_peers(part, first, step, count);
    MPI_Cartdim_get(part, &ndims);
    EXPECT_EQUAL(ndims, keep_rows + keep_columns);
    MPI_Cart_get(part, 2, dims, periods, coords);
    EXPECT(dims[0] == (ndims ? count : 0) && periods[0] == keep_columns);
    MPI_Comm_free(&part);
}

static void test_cartesian(void)
{
    const int dims[] = {2, 3};
    const int periods[] = {false, true};
    MPI_Comm grid;
    MPI_Comm copy;
    int mapped;
    EXPECT_CLASS(MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){2, 4}, periods, 0, &grid), MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){0}, periods, 0, &grid), MPI_ERR_DIMS);
    MPI_Cart_map(MPI_COMM_WORLD, 2, dims, periods, &mapped);
    EXPECT_EQUAL(mapped, world_rank < 6 ? world_rank : MPI_UNDEFINED);
    MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, true, &grid);
    EXPECT_EQUAL(grid == MPI_COMM_NULL, world_rank == 6);
    if (grid == MPI_COMM_NULL)
        return;
    MPI_Comm_dup(grid, &copy);
    MPI_Comm_free(&grid);
    check_grid(copy);
    check_subgrid(copy, true, false, world_rank % 3, 3, 2);
    check_subgrid(copy, false, true, world_rank / 3 * 3, 1, 3);
    check_subgrid(copy, false, false, world_rank, 0, 1);
    MPI_Comm_free(&copy);
}

static void test_graph(void)
{
    const int index[] = {2, 2, 5};
    const int edges[] = {2, 2, 0, 0, 2};
    MPI_Comm graph;
    int count;
    EXPECT_CLASS(MPI_Graph_create(MPI_COMM_WORLD, 2, index, edges, 0, &graph), MPI_ERR_ARG);
    MPI_Graph_map(MPI_COMM_WORLD, 3, index, edges, &count);
    EXPECT_EQUAL(count, world_rank < 3 ? world_rank : MPI_UNDEFINED);
    MPI_Graph_create(MPI_COMM_WORLD, 3, index, edges, false, &graph);
    EXPECT_EQUAL(graph == MPI_COMM_NULL, world_rank >= 3);
    if (graph == MPI_COMM_NULL)
        return;
    EXPECT_EQUAL(kind_of(graph), MPI_GRAPH);
    expect_peers(graph, 0, 1, 3);

    int nodes;
    int got_index[3];
    int got_edges[5];
    MPI_Graphdims_get(graph, &nodes, &count);
    EXPECT(nodes == 3 && count == 5);
    MPI_Graph_get(graph, 3, 5, got_index, got_edges);
    EXPECT(!memcmp(index, got_index, sizeof index) && !memcmp(edges, got_edges, sizeof edges));
    MPI_Graph_neighbors_count(graph, 2, &count);
    EXPECT_EQUAL(count, 3);
    MPI_Graph_neighbors(graph, 2, 2, got_edges);
    EXPECT(got_edges[0] == 0 && got_edges[1] == 0 && got_edges[2] == edges[2]);
    MPI_Comm_free(&graph);
}

static int ahead(int steps)
{
    return (world_rank + steps + world_size) % world_size;
}

/* Each rank leads to the next two, with its own rank as the weight. Frees the communicator. */
static void check_two_ahead(MPI_Comm *graph, bool has_weights)
{
    int in;
    int out;
    int weighted;
    EXPECT_EQUAL(kind_of(*graph), MPI_DIST_GRAPH);
    MPI_Dist_graph_neighbors_count(*graph, &in, &out, &weighted);
    EXPECT(in == 2 && out == 2 && weighted == has_weights);

    int sources[2];
    int dests[2];
    int weights[4] = {-1, -1, -1, -1};
    MPI_Dist_graph_neighbors(*graph, 2, sources, weights, 2, dests, weights + 2);
    EXPECT(dests[0] == ahead(1) && dests[1] == ahead(2));
    EXPECT_EQUAL(1 << sources[0] | 1 << sources[1], 1 << ahead(-1) | 1 << ahead(-2));
    for (int i = 0; i < 2; i++) {
        EXPECT_EQUAL(weights[i], has_weights ? sources[i] : -1);
        EXPECT_EQUAL(weights[2 + i], has_weights ? world_rank : -1);
    }
    MPI_Comm_free(graph);
}

static void test_distributed_graphs(void)
{
    MPI_Comm graph;
    const int behind[] = {ahead(-1), ahead(-2)};
    const int next[] = {ahead(1), ahead(2)};
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, behind, behind, 2, next,
                                   (int[]){world_rank, world_rank}, MPI_INFO_NULL, 0, &graph);
    check_two_ahead(&graph, true);
    MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &world_rank, (int[]){2}, next, MPI_UNWEIGHTED,
                          MPI_INFO_NULL, 0, &graph);
    check_two_ahead(&graph, false);

    /* Each rank names the edges of another. */
    MPI_Dist_graph_create(MPI_COMM_WORLD, 2, (int[]){ahead(3), ahead(3)}, (int[]){1, 1},
                          (int[]){ahead(4), ahead(5)}, (int[]){ahead(3), ahead(3)}, MPI_INFO_NULL,
                          0, &graph);
    check_two_ahead(&graph, true);
    EXPECT_CLASS(MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &world_size, MPI_UNWEIGHTED, 0,
                                                NULL, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph),
                 MPI_ERR_RANK);
}

int main(void)
{
    job_start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    EXPECT_EQUAL(kind_of(MPI_COMM_WORLD), MPI_UNDEFINED);
    test_dims();
    test_cartesian();
    test_graph();
    test_distributed_graphs();
    return job_finish();
}
