/* Distributed graphs, of which each rank holds only its own edges. */
#include "impl/comm.h"
#include "impl/topology.h"
#include "lib/collective/internal.h"
#include "lib/topology/common.h"

#include <stdlib.h>

/* What one end of an edge is told about it. */
struct edge_end {
    int other, weight;
    int is_outgoing;
};

static bool is_weighted(const int *weights)
{
    return weights != MPI_UNWEIGHTED;
}

/* `missing` is a value that may stand for no rank, or else 0. */
static int check_ranks(const struct comm *comm, int64_t count, const int *ranks, int missing,
                       const char *name)
{
    if (count > 0 && !ranks)
        return reject_null(MPI_ERR_ARG, name);
    for (int64_t i = 0; i < count; i++)
        if ((ranks[i] < 0 || ranks[i] >= comm->size) && ranks[i] != missing)
            return fail(MPI_ERR_RANK, "%s[%d] is %d, and the communicator has ranks 0 to %d", name,
                        (int)i, ranks[i], comm->size - 1);
    return MPI_SUCCESS;
}

static int check_weights(int64_t count, const int *weights, const char *name)
{
    if (count == 0 || !is_weighted(weights))
        return MPI_SUCCESS;
    if (!weights || weights == MPI_WEIGHTS_EMPTY)
        return fail(MPI_ERR_ARG,
                    "%s is empty, but there are edges\n"
                    "  Pass their weights, or MPI_UNWEIGHTED.",
                    name);
    for (int64_t i = 0; i < count; i++)
        if (weights[i] < 0)
            return fail(MPI_ERR_ARG, "%s[%d] is %d, but must not be negative", name, (int)i,
                        weights[i]);
    return MPI_SUCCESS;
}

static struct comm *finish(struct comm *parent, struct topology *topology, struct info *info)
{
    struct comm *comm = comm_with_topology(parent, parent->size, topology);
    impl_comm_set_info(comm, info);
    return comm;
}

static struct neighbours copy_neighbours(int count, const int *ranks, const int *weights)
{
    return (struct neighbours){count, ints_copy(ranks, count),
                               is_weighted(weights) ? ints_copy(weights, count) : NULL};
}

int impl_dist_graph_create_adjacent(struct comm *comm_old, int indegree, const int *sources,
                                    const int *sourceweights, int outdegree,
                                    const int *destinations, const int *destweights,
                                    struct info *info, struct comm **comm_dist_graph)
{
    int missing = tolerates_habits() ? MPI_PROC_NULL : 0;
    int error = check_not_negative(indegree, "indegree");
    if (error || (error = check_not_negative(outdegree, "outdegree")) ||
        (error = check_ranks(comm_old, indegree, sources, missing, "sources")) ||
        (error = check_ranks(comm_old, outdegree, destinations, missing, "destinations")) ||
        (error = check_weights(indegree, sourceweights, "sourceweights")) ||
        (error = check_weights(outdegree, destweights, "destweights")))
        return error;
    struct topology *topology = topology_create(MPI_DIST_GRAPH);
    topology->in = copy_neighbours(indegree, sources, sourceweights);
    topology->out = copy_neighbours(outdegree, destinations, destweights);
    *comm_dist_graph = finish(comm_old, topology, info);
    return MPI_SUCCESS;
}

/* The edges that one rank names, which may be anybody's. */
struct edge_list {
    int source_count;
    const int *sources, *degrees, *destinations, *weights;
    int64_t count;
};

static int check_edge_list(const struct comm *comm, struct edge_list *edges)
{
    int error = check_not_negative(edges->source_count, "n");
    for (int i = 0; i < edges->source_count && !error; i++) {
        error = check_not_negative(edges->degrees[i], "an element of degrees");
        edges->count += edges->degrees[i];
    }
    if (error || (error = check_ranks(comm, edges->source_count, edges->sources, 0, "sources")) ||
        (error = check_ranks(comm, edges->count, edges->destinations, 0, "destinations")))
        return error;
    return check_weights(edges->count, edges->weights, "weights");
}

/* Both ends of every edge, ordered by the rank that each is for. Fills in `bytes` by rank. */
static struct edge_end *sort_ends(const struct edge_list *edges, int size, int64_t *bytes)
{
    for (int i = 0; i < edges->source_count; i++)
        bytes[edges->sources[i]] += edges->degrees[i] * (int64_t)sizeof(struct edge_end);
    for (int64_t edge = 0; edge < edges->count; edge++)
        bytes[edges->destinations[edge]] += sizeof(struct edge_end);

    int64_t *next = allocate_zeroed((size_t)size, sizeof *next);
    for (int rank = 1; rank < size; rank++)
        next[rank] = next[rank - 1] + bytes[rank - 1] / (int64_t)sizeof(struct edge_end);
    struct edge_end *ends = allocate_zeroed(2 * (size_t)edges->count + 1, sizeof *ends);
    int64_t edge = 0;
    for (int i = 0; i < edges->source_count; i++) {
        for (int64_t last = edge + edges->degrees[i]; edge < last; edge++) {
            int source = edges->sources[i];
            int destination = edges->destinations[edge];
            int weight = is_weighted(edges->weights) ? edges->weights[edge] : 1;
            ends[next[source]++] = (struct edge_end){destination, weight, true};
            ends[next[destination]++] = (struct edge_end){source, weight, false};
        }
    }
    free(next);
    return ends;
}

/* Returns the ends that are for this rank. Edges keep one order at both their ends, so repeated
 * edges pair up in the neighbourhood collectives. */
static struct edge_end *deliver_ends(struct comm *comm, const struct edge_list *edges,
                                     int64_t *count)
{
    int64_t *sent_bytes = allocate_zeroed(2 * (size_t)comm->size, sizeof *sent_bytes);
    int64_t *received_bytes = sent_bytes + comm->size;
    struct edge_end *sent = sort_ends(edges, comm->size, sent_bytes);
    comm_alltoall(comm, sent_bytes, received_bytes, sizeof *sent_bytes);
    *count = 0;
    for (int rank = 0; rank < comm->size; rank++)
        *count += received_bytes[rank] / (int64_t)sizeof *sent;
    struct edge_end *received = allocate_zeroed((size_t)*count + 1, sizeof *received);
    comm_alltoallv(comm, sent, sent_bytes, received, received_bytes);
    free(sent);
    free(sent_bytes);
    return received;
}

static struct neighbours collect(const struct edge_end *ends, int64_t count, bool outgoing,
                                 bool weighted)
{
    struct neighbours found = {0, ints_allocate(count), weighted ? ints_allocate(count) : NULL};
    for (int64_t i = 0; i < count; i++) {
        if (ends[i].is_outgoing != outgoing)
            continue;
        if (weighted)
            found.weights[found.count] = ends[i].weight;
        found.ranks[found.count++] = ends[i].other;
    }
    return found;
}

int impl_dist_graph_create(struct comm *comm_old, int n, const int *sources, const int *degrees,
                           const int *destinations, const int *weights, struct info *info,
                           struct comm **comm_dist_graph)
{
    struct edge_list edges = {n, sources, degrees, destinations, weights, 0};
    int error = check_edge_list(comm_old, &edges);
    if (error)
        return error;
    int64_t count;
    struct edge_end *ends = deliver_ends(comm_old, &edges, &count);
    struct topology *topology = topology_create(MPI_DIST_GRAPH);
    topology->in = collect(ends, count, false, is_weighted(weights));
    topology->out = collect(ends, count, true, is_weighted(weights));
    free(ends);
    *comm_dist_graph = finish(comm_old, topology, info);
    return MPI_SUCCESS;
}

int impl_dist_graph_neighbors_count(struct comm *comm, int *indegree, int *outdegree, int *weighted)
{
    *indegree = comm->topology->in.count;
    *outdegree = comm->topology->out.count;
    *weighted = comm->topology->in.weights || comm->topology->out.weights;
    return MPI_SUCCESS;
}

static void copy_out(const struct neighbours *neighbours, int capacity, int *ranks, int *weights)
{
    ints_copy_out(ranks, capacity, neighbours->ranks, neighbours->count);
    if (neighbours->weights && weights && is_weighted(weights) && weights != MPI_WEIGHTS_EMPTY)
        ints_copy_out(weights, capacity, neighbours->weights, neighbours->count);
}

int impl_dist_graph_neighbors(struct comm *comm, int maxindegree, int *sources, int *sourceweights,
                              int maxoutdegree, int *destinations, int *destweights)
{
    int error = check_not_negative(maxindegree, "maxindegree");
    if (error || (error = check_not_negative(maxoutdegree, "maxoutdegree")))
        return error;
    copy_out(&comm->topology->in, maxindegree, sources, sourceweights);
    copy_out(&comm->topology->out, maxoutdegree, destinations, destweights);
    return MPI_SUCCESS;
}
