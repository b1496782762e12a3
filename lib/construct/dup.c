/* Duplicating and freeing. A nonblocking dup does its work at once, and its request only waits. */
#include "impl/comm.h"
#include "lib/comm/topology.h"
#include "lib/construct/create.h"
#include "lib/errors/errhandler.h"
#include "lib/p2p/guest.h"
#include "lib/p2p/request.h"

static int duplicate(struct comm *comm, uint64_t context, struct info *info, struct comm **newcomm)
{
    struct comm *copy = comm_create(context, comm->group, comm->remote_group);
    copy->topology = topology_retain(comm->topology);
    errhandler_attach(&copy->object, comm->object.errhandler);
    impl_comm_set_info(copy, info);
    int error = attributes_copy(&comm->object, &copy->object);
    if (error)
        object_release(&copy->object);
    else
        *newcomm = comm_publish(copy, comm);
    return error;
}

int impl_comm_dup_with_info(struct comm *comm, struct info *info, struct comm **newcomm)
{
    comm_await_members(comm);
    return duplicate(comm, comm_next_context(comm), info, newcomm);
}

int impl_comm_dup(struct comm *comm, struct comm **newcomm)
{
    return impl_comm_dup_with_info(comm, NULL, newcomm);
}

int impl_comm_idup_with_info(struct comm *comm, struct info *info, struct comm **newcomm,
                             struct request **request)
{
    /* These count down from the top, so they never meet those of comm_next_context(). */
    uint64_t context = context_derive(comm->context, UINT64_MAX - comm->idup_count++);
    struct request *arrivals = comm_start_awaiting_members(comm);
    int error = duplicate(comm, context, info, newcomm);
    if (error)
        request_abandon(arrivals);
    else
        *request = arrivals;
    return error;
}

int impl_comm_idup(struct comm *comm, struct comm **newcomm, struct request **request)
{
    return impl_comm_idup_with_info(comm, NULL, newcomm, request);
}

int impl_comm_free(struct comm **comm)
{
    if ((*comm)->object.predefined)
        return fail(MPI_ERR_COMM, "%s cannot be freed",
                    *comm == &comm_world ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
    int error = comm_free(*comm);
    if (error)
        return error;
    *comm = NULL;
    call_blame(NULL);
    guests_drop_unheld();
    return MPI_SUCCESS;
}
