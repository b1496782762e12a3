#include "lib/comm/comm.h"

#include "lib/comm/session.h"
#include "lib/comm/topology.h"
#include "lib/process/peer.h"

struct comm comm_world, comm_self;

uint64_t context_unique(void)
{
    static uint64_t count;
    return context_derive(peer_identity(peer_self()), ++count);
}

void comm_init(struct comm *comm, uint64_t context, struct group *group, struct group *remote_group,
               void (*destroy)(struct object *object))
{
    const struct group *targets = remote_group ? remote_group : group;
    *comm = (struct comm){
        .context = context,
        .rank = group->rank,
        .size = group->size,
        .peer_count = targets->size,
        .peers = targets->members,
        .group = group_retain(group),
        .remote_group = remote_group ? group_retain(remote_group) : NULL,
        .session = group->session,
    };
    object_init(&comm->object, OBJECT_COMM, destroy);
    list_init(&comm->session_link);
    if (comm->session)
        comm->session->comm_count++;
}

struct comm *comm_local(struct comm *comm)
{
    if (!comm_is_inter(comm))
        return comm;
    if (!comm->local) {
        uint64_t context = context_derive(comm->context, peer_identity(comm->group->members[0]));
        comm->local = allocate(sizeof *comm->local);
        comm_init(comm->local, context, comm->group, NULL, comm->object.destroy);
    }
    return comm->local;
}

int comm_check_intra(const struct comm *comm)
{
    if (comm_is_inter(comm))
        return fail(MPI_ERR_COMM, "this call does not take an intercommunicator");
    return MPI_SUCCESS;
}

int comm_check_inter(const struct comm *comm)
{
    if (!comm_is_inter(comm))
        return fail(MPI_ERR_COMM, "this call takes only an intercommunicator");
    return MPI_SUCCESS;
}

int comm_check_topology(const struct comm *comm, int kind)
{
    if (comm->topology && comm->topology->kind == kind)
        return MPI_SUCCESS;
    const char *maker = kind == MPI_CART    ? "MPI_Cart_create"
                        : kind == MPI_GRAPH ? "MPI_Graph_create"
                                            : "MPI_Dist_graph_create";
    return fail(MPI_ERR_TOPOLOGY, "the communicator has %s topology\n  Pass one that %s returned.",
                comm->topology ? "another kind of" : "no", maker);
}

int reject_rank(int error_class, const struct comm *comm, int rank, const char *name)
{
    return fail(error_class, "%s is %d, which is not a rank\n  %s%s has ranks 0 to %d.", name, rank,
                comm_is_inter(comm) ? "The remote group of " : "",
                comm->name[0] ? comm->name : "this communicator", comm->peer_count - 1);
}
