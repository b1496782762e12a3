/* Graphs that every rank holds whole. */
#include "impl/topology.h"
#include "lib/comm/comm.h"
#include "lib/topology/common.h"

static int first_edge(const int *index, int node)
{
    return node == 0 ? 0 : index[node - 1];
}

static int check_graph(const struct comm *comm, int nnodes, const int *index, const int *edges)
{
    if (nnodes < 0 || nnodes > comm->size)
        return fail(MPI_ERR_ARG, "nnodes is %d, and the communicator has %d ranks", nnodes,
                    comm->size);
    for (int node = 0; node < nnodes; node++)
        if (index[node] < first_edge(index, node))
            return fail(MPI_ERR_ARG, "index[%d] is %d, but index must count the edges so far", node,
                        index[node]);
    int edge_count = first_edge(index, nnodes);
    if (edge_count > 0 && !edges)
        return reject_null(MPI_ERR_ARG, "edges");
    for (int edge = 0; edge < edge_count; edge++)
        if (edges[edge] < 0 || edges[edge] >= nnodes)
            return fail(MPI_ERR_ARG, "edges[%d] is %d, and the graph has nodes 0 to %d", edge,
                        edges[edge], nnodes - 1);
    return MPI_SUCCESS;
}

static struct neighbours copy_neighbours(const int *index, const int *edges, int node)
{
    int count = index[node] - first_edge(index, node);
    return (struct neighbours){count, ints_copy(edges + first_edge(index, node), count), NULL};
}

int impl_graph_create(struct comm *comm_old, int nnodes, const int *index, const int *edges,
                      struct comm **comm_graph)
{
    int error = check_graph(comm_old, nnodes, index, edges);
    if (error)
        return error;
    struct topology *topology = NULL;
    if (comm_old->rank < nnodes) {
        topology = topology_create(MPI_GRAPH);
        topology->graph.index = ints_copy(index, nnodes);
        topology->graph.edges = ints_copy(edges, first_edge(index, nnodes));
        topology->in = copy_neighbours(index, topology->graph.edges, comm_old->rank);
        topology->out = copy_neighbours(index, topology->graph.edges, comm_old->rank);
    }
    *comm_graph = comm_with_topology(comm_old, nnodes, topology);
    return MPI_SUCCESS;
}

int impl_graph_map(struct comm *comm, int nnodes, const int *index, const int *edges, int *newrank)
{
    int error = check_graph(comm, nnodes, index, edges);
    if (!error)
        *newrank = comm->rank < nnodes ? comm->rank : MPI_UNDEFINED;
    return error;
}

int impl_graphdims_get(struct comm *comm, int *nnodes, int *nedges)
{
    *nnodes = comm->size;
    *nedges = first_edge(comm->topology->graph.index, comm->size);
    return MPI_SUCCESS;
}

int impl_graph_get(struct comm *comm, int maxindex, int maxedges, int *index, int *edges)
{
    int error = check_not_negative(maxindex, "maxindex");
    if (error || (error = check_not_negative(maxedges, "maxedges")))
        return error;
    const struct topology *topology = comm->topology;
    ints_copy_out(index, maxindex, topology->graph.index, comm->size);
    ints_copy_out(edges, maxedges, topology->graph.edges,
                  first_edge(topology->graph.index, comm->size));
    return MPI_SUCCESS;
}

int impl_graph_neighbors_count(struct comm *comm, int rank, int *nneighbors)
{
    if (rank < 0 || rank >= comm->size)
        return reject_rank(MPI_ERR_RANK, comm, rank, "rank");
    const int *index = comm->topology->graph.index;
    *nneighbors = index[rank] - first_edge(index, rank);
    return MPI_SUCCESS;
}

int impl_graph_neighbors(struct comm *comm, int rank, int maxneighbors, int *neighbors)
{
    int count = 0;
    int error = impl_graph_neighbors_count(comm, rank, &count);
    if (error)
        return error;
    const struct topology *topology = comm->topology;
    ints_copy_out(neighbors, maxneighbors,
                  topology->graph.edges + first_edge(topology->graph.index, rank), count);
    return check_not_negative(maxneighbors, "maxneighbors");
}
