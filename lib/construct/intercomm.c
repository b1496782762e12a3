/* Making intercommunicators from processes whose leaders know each other, and merging them. */
#include "impl/intercomm.h"
#include "impl/comm.h"
#include "lib/collective/internal.h"
#include "lib/construct/bridge.h"
#include "lib/construct/create.h"
#include "lib/datatype/datatype.h"
#include "lib/errors/errhandler.h"
#include "lib/object/checks.h"
#include "lib/p2p/blocking.h"
#include "lib/p2p/guest.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/receive.h"
#include "lib/p2p/transfer.h"

#include <stdlib.h>
#include <string.h>

struct message_bridge {
    struct bridge bridge;
    struct peer *other;
    uint64_t occasion;
};

static struct envelope envelope_between(const struct peer *sender, const struct peer *receiver,
                                        uint64_t occasion)
{
    uint64_t context = context_derive(occasion + peer_identity(sender), peer_identity(receiver));
    return (struct envelope){.context = context + CHANNEL_SETUP};
}

static int swap_messages(struct bridge *bridge, const void *mine, size_t my_bytes, void *theirs,
                         size_t their_bytes)
{
    const struct message_bridge *link = (const struct message_bridge *)bridge;
    struct transfer receive;
    request_init_internal(&receive.request, NULL, NULL);
    receive_prepare(&receive, envelope_between(link->other, peer_self(), link->occasion),
                    buffer_of_bytes(theirs, (int64_t)their_bytes));
    receive_start(&receive);
    send_blocking(link->other, envelope_between(peer_self(), link->other, link->occasion),
                  buffer_of_bytes(mine, (int64_t)my_bytes), false);
    request_wait(&receive.request);
    return MPI_SUCCESS;
}

static int check_leader(int leader, int size, const char *name)
{
    if (leader >= 0 && leader < size)
        return MPI_SUCCESS;
    return fail(MPI_ERR_RANK, "%s is %d, and its group has ranks 0 to %d", name, leader, size - 1);
}

static int check_disjoint(const struct comm *intercomm)
{
    int *ranks = group_translate(intercomm->group, intercomm->remote_group);
    int error = MPI_SUCCESS;
    for (int rank = 0; rank < intercomm->size && !error; rank++)
        if (ranks[rank] != MPI_UNDEFINED)
            error = fail(MPI_ERR_COMM, "local rank %d is in the remote group too", rank);
    free(ranks);
    return error;
}

/* `error` is what the leader found wrong with the arguments that only it looks at. */
static int bridge_by_messages(struct comm *local, int leader, struct message_bridge *link,
                              int error, struct comm **intercomm)
{
    error = comm_share_outcome(local, leader, error);
    if (!error)
        error = comm_bridge(local, leader, &link->bridge, intercomm);
    if (!error && (error = check_disjoint(*intercomm))) {
        object_release(&(*intercomm)->object);
        *intercomm = NULL;
    }
    return error;
}

int impl_intercomm_create(struct comm *local_comm, int local_leader, struct comm *peer_comm,
                          int remote_leader, int tag, struct comm **newintercomm)
{
    int error = check_leader(local_leader, local_comm->size, "local_leader");
    if (error)
        return error;

    struct message_bridge link = {{swap_messages, MPI_ERR_OTHER}, NULL, 0};
    if (local_comm->rank == local_leader) {
        error = peer_comm ? check_leader(remote_leader, peer_comm->peer_count, "remote_leader")
                          : fail(MPI_ERR_COMM, "the leader's peer_comm is not a communicator");
        if (!error) {
            link.other = peer_comm->peers[remote_leader];
            link.occasion = context_derive(peer_comm->context, (uint64_t)tag);
        }
    }
    error = bridge_by_messages(local_comm, local_leader, &link, error, newintercomm);
    if (!error)
        comm_publish(*newintercomm, local_comm);
    return error;
}

int impl_intercomm_create_from_groups(struct group *local_group, int local_leader,
                                      struct group *remote_group, int remote_leader,
                                      const char *stringtag, struct info *info,
                                      struct errhandler *errhandler, struct comm **newintercomm)
{
    struct message_bridge link = {{swap_messages, MPI_ERR_OTHER}, NULL, 0};
    int error = context_from_stringtag(stringtag, &link.occasion);
    if (error || local_group->size == 0 || remote_group == &group_empty)
        return error;
    if (local_group->rank == MPI_UNDEFINED)
        return fail(MPI_ERR_GROUP, "this process is not in local_group");
    error = check_leader(local_leader, local_group->size, "local_leader");
    if (error)
        return error;

    struct comm *local = comm_convene(local_group, link.occasion);
    if (local->rank == local_leader) {
        error = remote_group ? check_leader(remote_leader, remote_group->size, "remote_leader")
                             : fail(MPI_ERR_GROUP, "the leader's remote_group is not a group");
        link.other = error ? NULL : remote_group->members[remote_leader];
    }
    error = bridge_by_messages(local, local_leader, &link, error, newintercomm);
    object_release(&local->object);
    if (error)
        return error;
    errhandler_attach(&(*newintercomm)->object, errhandler);
    impl_comm_set_info(*newintercomm, info);
    comm_publish(*newintercomm, NULL);
    return MPI_SUCCESS;
}

static struct group *concatenate(const struct group *first, const struct group *second,
                                 struct session *session)
{
    int size = first->size + second->size;
    struct peer **members = allocate((size_t)size * sizeof(struct peer *));
    memcpy(members, first->members, (size_t)first->size * sizeof(struct peer *));
    memcpy(members + first->size, second->members, (size_t)second->size * sizeof(struct peer *));
    struct group *group = group_create(members, size, session);
    free(members);
    return group;
}

static bool has_lower_leader(const struct group *first, const struct group *second)
{
    struct peer_address a = peer_address_of(first->members[0]);
    struct peer_address b = peer_address_of(second->members[0]);
    if (a.job_id == b.job_id)
        return a.rank < b.rank;
    /* Parents come before the processes that they spawned. */
    int64_t a_start = job_of(first->members[0]->segment)->started_at;
    int64_t b_start = job_of(second->members[0]->segment)->started_at;
    return a_start != b_start ? a_start < b_start : a.job_id < b.job_id;
}

int impl_intercomm_merge(struct comm *intercomm, int high, struct comm **newintracomm)
{
    comm_await_members(intercomm);
    const struct group *local = intercomm->group;
    const struct group *remote = intercomm->remote_group;
    bool remote_is_high = comm_max(intercomm, high != 0);
    bool local_is_first =
        remote_is_high == (high != 0) ? has_lower_leader(local, remote) : remote_is_high;
    struct group *group = local_is_first ? concatenate(local, remote, intercomm->session)
                                         : concatenate(remote, local, intercomm->session);
    *newintracomm = comm_publish(comm_create(comm_next_context(intercomm), group, NULL), intercomm);
    object_release(&group->object);
    return MPI_SUCCESS;
}
