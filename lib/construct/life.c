#include "lib/construct/life.h"

#include "lib/collective/launch.h"
#include "lib/comm/session.h"
#include "lib/comm/topology.h"
#include "lib/errors/errhandler.h"
#include "lib/object/observer.h"
#include "lib/p2p/send_buffer.h"
#include "lib/process/peer.h"

#include <stdio.h>
#include <stdlib.h>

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

struct comm *comm_create(uint64_t context, struct group *group, struct group *remote_group)
{
    struct comm *comm = allocate(sizeof *comm);
    comm_init(comm, context, group, remote_group, destroy_comm);
    return comm;
}

struct comm *comm_publish(struct comm *comm, const struct comm *parent)
{
    if (!comm->object.errhandler)
        errhandler_attach(&comm->object, parent ? parent->object.errhandler : errhandler_initial());
    if (!comm->object.predefined)
        ANNOUNCE(comm_created, comm);
    if (comm->session)
        list_append(&comm->session->open_comms, &comm->session_link);
    return comm;
}

struct comm *comm_dup_internal(struct comm *comm)
{
    return comm_create(comm_next_context(comm), comm->group, comm->remote_group);
}

int comm_free(struct comm *comm)
{
    int error = attributes_delete_all(&comm->object);
    if (error)
        return error;
    if (!comm->object.predefined)
        ANNOUNCE(comm_freed, comm);
    leave_session_list(comm);
    object_retire_handle(&comm->object);
    object_release(&comm->object);
    return MPI_SUCCESS;
}

static void predefine(struct comm *comm, MPI_Comm handle, const char *name, struct group *group,
                      uint64_t context)
{
    comm_init(comm, context, group, NULL, destroy_comm);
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

int comm_free_predefined(void)
{
    int error = comm_free(&comm_self);
    int later_error = comm_free(&comm_world);
    return error ? error : later_error;
}

void comm_free_predefined_caches(void)
{
    comm_free_coll_cache(&comm_self);
    comm_free_coll_cache(&comm_world);
}
