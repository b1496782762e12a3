/* The life of a communicator. */
#include "lib/comm/comm.h"

#include "lib/check/watch.h"
#include "lib/collective/internal.h"
#include "lib/errors/errhandler.h"
#include "lib/p2p/peer.h"
#include "lib/p2p/send_buffer.h"
#include "lib/session/session.h"
#include "lib/topology/topology.h"

#include <stdio.h>
#include <stdlib.h>

struct comm comm_world, comm_self;

uint64_t context_unique(void)
{
    static uint64_t count;
    return context_derive(peer_identity(peer_self()), ++count);
}

static void leave_session_list(struct comm *comm)
{
    list_remove(&comm->session_link);
    list_init(&comm->session_link);
}

static void destroy_comm(struct object *object)
{
    struct comm *comm = (struct comm *)object;
    comm_free_coll_cache(comm);
    send_buffer_detach(&comm->send_buffer, NULL, NULL);
    if (comm->local)
        object_release(&comm->local->object);
    leave_session_list(comm);
    if (comm->session)
        comm->session->comm_count--;
    topology_release(comm->topology);
    object_release(&comm->group->object);
    if (comm->remote_group)
        object_release(&comm->remote_group->object);
    free(comm);
}

static void init_comm(struct comm *comm, uint64_t context, struct group *group,
                      struct group *remote_group)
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
    object_init(&comm->object, OBJECT_COMM, destroy_comm);
    list_init(&comm->session_link);
    if (comm->session)
        comm->session->comm_count++;
}

struct comm *comm_create(uint64_t context, struct group *group, struct group *remote_group)
{
    struct comm *comm = allocate(sizeof *comm);
    init_comm(comm, context, group, remote_group);
    return comm;
}

struct comm *comm_publish(struct comm *comm, const struct comm *parent)
{
    if (!comm->object.errhandler)
        errhandler_attach(&comm->object, parent ? parent->object.errhandler : errhandler_initial());
    if (!comm->object.predefined)
        watch_comm_created(comm);
    if (comm->session)
        list_append(&comm->session->open_comms, &comm->session_link);
    return comm;
}

struct comm *comm_dup_internal(struct comm *comm)
{
    return comm_create(comm_next_context(comm), comm->group, comm->remote_group);
}

struct comm *comm_local(struct comm *comm)
{
    if (!comm_is_inter(comm))
        return comm;
    if (!comm->local) {
        uint64_t context = context_derive(comm->context, peer_identity(comm->group->members[0]));
        comm->local = comm_create(context, comm->group, NULL);
    }
    return comm->local;
}

int comm_free(struct comm *comm)
{
    int error = attributes_delete_all(&comm->object, &comm->attributes);
    if (error)
        return error;
    if (!comm->object.predefined)
        watch_comm_freed(comm);
    leave_session_list(comm);
    object_retire_handle(&comm->object);
    object_release(&comm->object);
    return MPI_SUCCESS;
}

static void predefine(struct comm *comm, MPI_Comm handle, const char *name, struct group *group,
                      uint64_t context)
{
    init_comm(comm, context, group, NULL);
    object_release(&group->object);
    snprintf(comm->name, sizeof comm->name, "%s", name);
    object_predefine(&comm->object, OBJECT_COMM, HANDLE_BITS(handle));
    comm_publish(comm, NULL);
}

void comm_create_predefined(void)
{
    struct peer *self = peer_self();
    predefine(&comm_world, MPI_COMM_WORLD, "MPI_COMM_WORLD", group_of_world(NULL),
              context_derive(runtime.job->id, 0));
    predefine(&comm_self, MPI_COMM_SELF, "MPI_COMM_SELF", group_create(&self, 1, NULL),
              context_unique());
}

static int free_predefined(void)
{
    int error = comm_free(&comm_self);
    int later_error = comm_free(&comm_world);
    return error ? error : later_error;
}

static int free_predefined_caches(void)
{
    comm_free_coll_cache(&comm_self);
    comm_free_coll_cache(&comm_world);
    return MPI_SUCCESS;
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

/* The priority puts this hook first: the standard has MPI_COMM_SELF's delete callbacks run before
 * anything else in MPI_Finalize. */
__attribute__((constructor(101))) static void register_finalizer(void)
{
    runtime_on(RUNTIME_FINALIZING, free_predefined);
    runtime_on(RUNTIME_FINALIZED, free_predefined_caches);
}
