/* The neighbourhood collectives in every form, on a grid whose short periodic dimensions make one
 * rank several neighbours, and on a lopsided graph.
 *
 * Ranks: 1 2 6
 */
#include "forms.h"

/* Block i comes from `sources[i]`, which sends it as its block `sent_as[i]`. */
static struct {
    int in_count, out_count;
    int sources[MOST_RANKS], sent_as[MOST_RANKS];
} edges;

static int count_for(int sender, int block, bool irregular)
{
    return irregular ? trial.count * ((sender + block) % 3) : trial.count;
}

static void call(char variety, bool gathers, struct side *in, struct side *out)
{
    struct side in_bytes = side_in_bytes(*in), out_bytes = side_in_bytes(*out);
    if (gathers && variety == 'v')
        CALL(Neighbor_allgatherv, Ineighbor_allgatherv, in->data, in->counts[0], in->type,
             out->data, COUNTS(*out), DISPLACEMENTS(*out), out->type, trial.comm);
    else if (gathers)
        CALL(Neighbor_allgather, Ineighbor_allgather, in->data, trial.count, in->type, out->data,
             trial.count, out->type, trial.comm);
    else if (variety == 'v')
        CALL(Neighbor_alltoallv, Ineighbor_alltoallv, in->data, COUNTS(*in), DISPLACEMENTS(*in),
             in->type, out->data, COUNTS(*out), DISPLACEMENTS(*out), out->type, trial.comm);
    else if (variety == 'w')
        CALL(Neighbor_alltoallw, Ineighbor_alltoallw, in->data, COUNTS(*in), in_bytes.large_starts,
             in->types, out->data, COUNTS(*out), out_bytes.large_starts, out->types, trial.comm);
    else
        CALL(Neighbor_alltoall, Ineighbor_alltoall, in->data, trial.count, in->type, out->data,
             trial.count, out->type, trial.comm);
}

static void test(char variety, bool gathers)
{
    bool irregular = variety != ' ';
    int counts[MOST_RANKS], block_count = gathers ? 1 : edges.out_count;
    struct side in, out;
    for (int block = 0; block < block_count; block++)
        counts[block] = count_for(trial.rank, block, irregular);
    side_open(&in, block_count, counts, irregular, 0);
    for (int block = 0; block < block_count; block++)
        side_fill(&in, block, trial.rank * MOST_RANKS + block);
    for (int i = 0; i < edges.in_count; i++)
        counts[i] = count_for(abs(edges.sources[i]), gathers ? 0 : edges.sent_as[i], irregular);
    side_open(&out, edges.in_count, counts, irregular, 1);

    call(variety, gathers, &in, &out);
    for (int i = 0; i < edges.in_count; i++)
        if (edges.sources[i] != MPI_PROC_NULL)
            side_expect(&out, i, edges.sources[i] * MOST_RANKS + (gathers ? 0 : edges.sent_as[i]));
    trial_free(in.data);
    side_close_checked(&out);
}

static void test_all(void)
{
    test(' ', true);
    test('v', true);
    for (const char *variety = " vw"; *variety; variety++)
        test(*variety, false);
}

static MPI_Comm make_grid(void)
{
    int width = world_size % 2 ? 1 : 2;
    int dims[] = {width, 1, world_size / width}, periods[] = {true, true, false};
    MPI_Comm grid;
    MPI_Cart_create(MPI_COMM_WORLD, LENGTH(dims), dims, periods, false, &grid);
    edges.in_count = edges.out_count = 2 * LENGTH(dims);
    for (int i = 0; i < edges.in_count; i += 2) {
        MPI_Cart_shift(grid, i / 2, 1, &edges.sources[i], &edges.sources[i + 1]);
        edges.sent_as[i] = i + 1;
        edges.sent_as[i + 1] = i;
    }
    return grid;
}

/* Each rank sends to all lower ones. */
static MPI_Comm make_graph(void)
{
    int destinations[MOST_RANKS], weights[MOST_RANKS] = {0};
    edges.out_count = world_rank;
    edges.in_count = world_size - 1 - world_rank;
    for (int i = 0; i < world_size; i++) {
        destinations[i] = i;
        edges.sources[i] = world_rank + 1 + i;
        edges.sent_as[i] = world_rank;
    }
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, edges.in_count, edges.sources, weights,
                                   edges.out_count, destinations, weights, MPI_INFO_NULL, false,
                                   &graph);
    return graph;
}

int main(void)
{
    job_start();
    MPI_Comm comm = make_grid();
    run_trials(comm, test_all, 5003);
    MPI_Comm_free(&comm);
    comm = make_graph();
    run_trials(comm, test_all, 5003);
    MPI_Comm_free(&comm);
    return job_finish();
}
