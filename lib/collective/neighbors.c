/* The neighbourhood collectives. */
#include "impl/neighbor.h"

#include "lib/collective/forms.h"
#include "lib/comm/topology.h"

/* How one side is laid out. */
enum spread { SAME_FOR_ALL, IN_A_ROW, LISTED };

static int read_side(struct blocks *blocks, const struct side *side, enum spread spread, int count,
                     const struct side_names *names, struct block_list *list)
{
    if (count == 0)
        return MPI_SUCCESS;
    if (spread == SAME_FOR_ALL)
        return read_single(blocks, side, names);
    return read_blocks(blocks, side, count, names, spread == LISTED ? list : NULL);
}

static int exchange(const struct side *send, enum spread send_spread, const struct side *receive,
                    enum spread receive_spread, struct comm *comm, struct form form)
{
    const struct topology *topology = comm->topology;
    if (!topology)
        return fail(MPI_ERR_TOPOLOGY,
                    "the communicator has no topology, so there are no neighbours\n"
                    "  Make one with MPI_Cart_create or MPI_Dist_graph_create_adjacent.");
    struct neighborhood neighborhood = {
        .sources = {topology->in.ranks, topology->in.count},
        .destinations = {topology->out.ranks, topology->out.count},
        .is_grid = topology->kind == MPI_CART,
    };
    struct collective collective;
    struct coll_args *args = &collective.args;
    collective_init(&collective, COLL_NEIGHBOR, comm);
    args->neighborhood = &neighborhood;

    struct block_list send_list, receive_list;
    send_list.allocated = receive_list.allocated = NULL;
    int error =
        read_side(&args->send, send, send_spread, topology->out.count, &send_names, &send_list);
    if (!error)
        error = read_side(&args->receive, receive, receive_spread, topology->in.count,
                          &receive_names, &receive_list);
    if (!error)
        error = collective_launch(&collective, form);
    block_list_free(&send_list);
    block_list_free(&receive_list);
    return error;
}

static struct numbers addresses(const MPI_Aint *items)
{
    return (struct numbers){items, sizeof *items};
}

DEFINE_FORMS(neighbor_allgather, ineighbor_allgather,
             (SEND_REGULAR, RECEIVE_REGULAR, struct comm *comm),
             exchange(SENT_REGULAR, SAME_FOR_ALL, RECEIVED_REGULAR, IN_A_ROW, comm, form))

DEFINE_FORMS(neighbor_allgatherv, ineighbor_allgatherv,
             (SEND_REGULAR, RECEIVE_VARYING(displs), struct comm *comm),
             exchange(SENT_REGULAR, SAME_FOR_ALL, RECEIVED_VARYING(displs), LISTED, comm, form))

DEFINE_FORMS(neighbor_alltoall, ineighbor_alltoall,
             (SEND_REGULAR, RECEIVE_REGULAR, struct comm *comm),
             exchange(SENT_REGULAR, IN_A_ROW, RECEIVED_REGULAR, IN_A_ROW, comm, form))

DEFINE_FORMS(neighbor_alltoallv, ineighbor_alltoallv,
             (SEND_VARYING(sdispls), RECEIVE_VARYING(rdispls), struct comm *comm),
             exchange(SENT_VARYING(sdispls), LISTED, RECEIVED_VARYING(rdispls), LISTED, comm, form))

DEFINE_FORMS(neighbor_alltoallw, ineighbor_alltoallw,
             (SEND_MIXED(const MPI_Aint *), RECEIVE_MIXED(const MPI_Aint *), struct comm *comm),
             exchange(SENT_MIXED(addresses(sdispls)), LISTED, RECEIVED_MIXED(addresses(rdispls)),
                      LISTED, comm, form))
