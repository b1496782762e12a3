/* Joining jobs that were started separately, and disconnecting them. */
#include "lib/dynamic/connect.h"

#include "impl/comm.h"
#include "impl/dynamic.h"
#include "lib/collective/internal.h"
#include "lib/construct/life.h"
#include "lib/dynamic/port.h"
#include "lib/dynamic/stream.h"
#include "lib/info/info.h"
#include "lib/object/checks.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/send.h"
#include "shm/job/connections.h"
#include "shm/settings/settings.h"

#include <unistd.h>

int check_rooted(const struct comm *comm, int root)
{
    if (!comm_is_inter(comm) && (root < 0 || root >= comm->size))
        return reject_rank(MPI_ERR_ROOT, comm, root, "root");
    return comm_check_intra(comm);
}

int connect_at_root(struct comm *comm, int root, int error, int connection, int error_class,
                    struct comm **intercomm)
{
    error = comm_share_outcome(comm, root, error);
    if (error)
        return error;
    error = stream_bridge_groups(comm, root, connection, error_class, intercomm, NULL);
    if (comm->rank == root)
        close(connection);
    if (!error)
        comm_publish(*intercomm, comm);
    return error;
}

int impl_comm_accept(const char *port_name, int root, struct comm *comm, struct comm **newcomm)
{
    int error = check_rooted(comm, root);
    if (error)
        return error;
    int connection = -1;
    if (comm->rank == root)
        error = port_name ? port_accept(port_name, NO_TIME_LIMIT, &connection)
                          : reject_null(MPI_ERR_PORT, "port_name");
    return connect_at_root(comm, root, error, connection, MPI_ERR_PORT, newcomm);
}

static int timeout_milliseconds(const struct info *info)
{
    int64_t seconds = info_get_number(info, "timeout", setting_number(SETTING_CONNECT_TIMEOUT));
    return seconds < 0 || seconds > INT_MAX / 1000 ? NO_TIME_LIMIT : 1000 * (int)seconds;
}

int impl_comm_connect(const char *port_name, struct info *info, int root, struct comm *comm,
                      struct comm **newcomm)
{
    int error = check_rooted(comm, root);
    if (error)
        return error;
    int connection = -1;
    if (comm->rank == root)
        error = port_name ? port_connect(port_name, timeout_milliseconds(info), &connection)
                          : reject_null(MPI_ERR_PORT, "port_name");
    return connect_at_root(comm, root, error, connection, MPI_ERR_PORT, newcomm);
}

/* Where the other end is out of reach, as on another machine, the standard asks for success with
 * MPI_COMM_NULL. */
int impl_comm_join(int fd, struct comm **intercomm)
{
    struct peer *self = peer_self();
    struct group *group = group_create(&self, 1, NULL);
    struct comm *alone = comm_create(context_unique(), group, NULL);
    object_release(&group->object);
    bool is_intact;
    int error = stream_bridge_groups(alone, 0, fd, MPI_ERR_OTHER, intercomm, &is_intact);
    object_release(&alone->object);
    if (!error)
        comm_publish(*intercomm, runtime.world_stage == WORLD_RUNNING ? &comm_self : NULL);
    if (!is_intact)
        return error;
    failure_forget();
    return MPI_SUCCESS;
}

static bool lists_transfer_on(const struct list *transfers, const struct comm *comm)
{
    LIST_FOR_EACH (link, transfers) {
        const struct transfer *transfer = CONTAINER_OF(link, struct transfer, link);
        if (transfer->node.key.context == comm->context + CHANNEL_P2P)
            return true;
    }
    return false;
}

/* Such a send was buffered, or its request was freed. */
static bool has_pending_send(const struct comm *comm)
{
    if (pending_send_count == 0)
        return false;
    for (int rank = 0; rank < comm->peer_count; rank++)
        if (lists_transfer_on(&comm->peers[rank]->matched_sends, comm))
            return true;
    return lists_transfer_on(&offered_sends, comm);
}

static void disconnect_from(const struct group *group)
{
    for (int rank = 0; group && group->spans_jobs && rank < group->size; rank++)
        connections_end_parenthood(runtime.job, job_of(group->members[rank]->segment));
}

static bool has_sent_all(void *comm)
{
    return !has_pending_send(comm);
}

/* Each rank's part in the barrier follows the last of its messages, which are then all here. */
static int finish_and_free(struct comm **comm)
{
    progress_until(has_sent_all, *comm, (struct wait_options){0});
    comm_barrier(*comm);
    while (progress_poll())
        continue;
    disconnect_from((*comm)->group);
    disconnect_from((*comm)->remote_group);
    return impl_comm_free(comm);
}

static bool spans_jobs(const struct comm *comm)
{
    return comm->group->spans_jobs || (comm_is_inter(comm) && comm->remote_group->spans_jobs);
}

int impl_comm_disconnect(struct comm **comm)
{
    if ((*comm)->object.predefined)
        return impl_comm_free(comm);
    int error = attributes_delete_all(&(*comm)->object);
    if (error)
        return error;
    if (!spans_jobs(*comm))
        return finish_and_free(comm);
    connections_begin_disconnect(&runtime.segment, runtime.rank);
    error = finish_and_free(comm);
    connections_end_disconnect(&runtime.segment, runtime.rank);
    return error;
}
