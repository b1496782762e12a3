/* The neighbourhood collectives. */
#include "impl/neighbor.h"

#include "lib/collective/forms.h"
#include "lib/comm/topology.h"

/* In a gather, all neighbours get the same block. */
static int exchange(bool gathers, const struct side *send, const struct side *receive,
                    struct comm *comm, struct form form)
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

    int error = MPI_SUCCESS;
    if (topology->out.count > 0)
        error = gathers ? read_single(&args->send, send)
                        : read_blocks(&args->send, send, topology->out.count);
    if (!error && topology->in.count > 0)
        error = read_blocks(&args->receive, receive, topology->in.count);
    return error ? error : collective_launch(&collective, form);
}

static struct numbers addresses(const MPI_Aint *items)
{
    return (struct numbers){items, sizeof *items};
}

DEFINE_FORMS(neighbor_allgather, ineighbor_allgather,
             (SEND_REGULAR, RECEIVE_REGULAR, struct comm *comm),
             exchange(true, SENT_REGULAR, RECEIVED_REGULAR, comm, form))

DEFINE_FORMS(neighbor_allgatherv, ineighbor_allgatherv,
             (SEND_REGULAR, RECEIVE_VARYING(displs), struct comm *comm),
             exchange(true, SENT_REGULAR, RECEIVED_VARYING(displs), comm, form))

DEFINE_FORMS(neighbor_alltoall, ineighbor_alltoall,
             (SEND_REGULAR, RECEIVE_REGULAR, struct comm *comm),
             exchange(false, SENT_REGULAR, RECEIVED_REGULAR, comm, form))

DEFINE_FORMS(neighbor_alltoallv, ineighbor_alltoallv,
             (SEND_VARYING(sdispls), RECEIVE_VARYING(rdispls), struct comm *comm),
             exchange(false, SENT_VARYING(sdispls), RECEIVED_VARYING(rdispls), comm, form))

DEFINE_FORMS(neighbor_alltoallw, ineighbor_alltoallw,
             (SEND_MIXED(const MPI_Aint *), RECEIVE_MIXED(const MPI_Aint *), struct comm *comm),
             exchange(false, SENT_MIXED(addresses(sdispls)), RECEIVED_MIXED(addresses(rdispls)),
                      comm, form))
