/* The wait that all constructors have, and those that take a group. */
#include "lib/construct/create.h"

#include "impl/comm.h"
#include "lib/collective/internal.h"
#include "lib/errors/errhandler.h"
#include "lib/object/observer.h"
#include "lib/p2p/peer.h"

#include <string.h>

void comm_await_members(struct comm *parent)
{
    if (!IS_TAKEN_OVER(constructor_synchronizing, parent, parent->offspring_count))
        comm_barrier(parent);
}

struct request *comm_start_awaiting_members(struct comm *parent)
{
    if (IS_TAKEN_OVER(constructor_synchronizing, parent, parent->idup_count))
        return request_create_complete(&parent->object);
    return comm_ibarrier(parent);
}

int impl_comm_create(struct comm *comm, struct group *group, struct comm **newcomm)
{
    int error = group_check_subset(group, comm->group);
    bool is_member = !error && group->rank != MPI_UNDEFINED;
    if (comm_is_inter(comm)) {
        impl_comm_split(comm, is_member ? 0 : MPI_UNDEFINED, group->rank, newcomm);
        return error;
    }
    comm_await_members(comm);
    /* Ranks may pass disjoint groups, which their first members tell apart. */
    uint64_t context = comm_next_context(comm);
    if (is_member) {
        context = context_derive(context, peer_identity(group->members[0]));
        *newcomm = comm_publish(comm_create(context, group, NULL), comm);
    }
    return error;
}

struct comm *comm_convene(struct group *group, uint64_t occasion)
{
    for (int rank = 0; rank < group->size; rank++)
        occasion = context_derive(occasion, peer_identity(group->members[rank]));
    struct comm *comm = comm_create(occasion, group, NULL);
    uint64_t context = context_unique();
    comm_barrier(comm);
    comm_bcast(comm, &context, sizeof context, 0);
    object_release(&comm->object);
    return comm_create(context, group, NULL);
}

int impl_comm_create_group(struct comm *comm, struct group *group, int tag, struct comm **newcomm)
{
    int error = group_check_subset(group, comm->group);
    if (!error && group->rank != MPI_UNDEFINED)
        *newcomm =
            comm_publish(comm_convene(group, context_derive(comm->context, (uint64_t)tag)), comm);
    return error;
}

int context_from_stringtag(const char *stringtag, uint64_t *context)
{
    *context = 0;
    if (strlen(stringtag) > MPI_MAX_STRINGTAG_LEN)
        return fail(MPI_ERR_ARG, "stringtag has %zu characters, and the limit is %d",
                    strlen(stringtag), MPI_MAX_STRINGTAG_LEN);
    *context = context_derive(hash_string(stringtag), 0);
    return MPI_SUCCESS;
}

int impl_comm_create_from_group(struct group *group, const char *stringtag, struct info *info,
                                struct errhandler *errhandler, struct comm **newcomm)
{
    uint64_t occasion;
    int error = context_from_stringtag(stringtag, &occasion);
    if (error || group->size == 0)
        return error;
    if (group->rank == MPI_UNDEFINED)
        return fail(MPI_ERR_GROUP, "this process is not in the group");
    struct comm *comm = comm_convene(group, occasion);
    errhandler_attach(&comm->object, errhandler);
    impl_comm_set_info(comm, info);
    *newcomm = comm_publish(comm, NULL);
    return MPI_SUCCESS;
}
