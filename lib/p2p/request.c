#include "lib/p2p/request.h"

#include "impl/request.h"
#include "lib/object/checks.h"
#include "lib/p2p/progress.h"

#include <stdlib.h>

static int free_request(struct request *request)
{
    free(request);
    return MPI_SUCCESS;
}

static int too_late_to_cancel(struct request *request)
{
    (void)request;
    return MPI_SUCCESS;
}

struct request *request_create_complete(struct object *subject)
{
    static const struct request_class class = {.cancel = too_late_to_cancel,
                                               .destroy = free_request};
    struct request *request = allocate(sizeof *request);
    request_init(request, &class, subject);
    request->complete = true;
    return request;
}

int request_report(struct request *request, MPI_Status *status)
{
    int error = request->error;
    if (request->class->report)
        error = request->class->report(request, status);
    else
        status_fill_empty(status);
    if (unlikely(request->rider))
        request->rider->complete(request->rider);
    if (unlikely(error))
        call_blame(request->subject);
    return error;
}

static void destroy_abandoned(struct request *request)
{
    request_destroy(request);
}

int request_abandon(struct request *request)
{
    if (!request_is_pending(request))
        return request_destroy(request);
    if (!request->class->completed_by_user)
        object_retire_handle(&request->object);
    request->notify = destroy_abandoned;
    return MPI_SUCCESS;
}

int impl_request_free(struct request **request)
{
    bool is_pending = request_is_pending(*request);
    int error = request_abandon(*request);
    *request = NULL;
    /* A program that frees all its requests may never make a call that waits. */
    if (is_pending)
        progress_poll();
    return error;
}

int impl_cancel(struct request **request)
{
    struct request *target = *request;
    call_blame(target->subject);
    if (!target->class->cancel)
        return fail(MPI_ERR_REQUEST, "this kind of request cannot be cancelled\n"
                                     "  Complete it with MPI_Wait instead.");
    if (!target->active)
        return fail(MPI_ERR_REQUEST, "the persistent request has not been started");
    return target->class->cancel(target);
}

static int start(struct request *request)
{
    if (!request->class->start)
        return fail(MPI_ERR_REQUEST, "the request is not persistent\n"
                                     "  Create it with MPI_Send_init or another _init call.");
    if (request->active)
        return fail(MPI_ERR_REQUEST, "the request is already active\n"
                                     "  Complete it with MPI_Wait before you start it again.");
    request_init_internal(request, NULL, NULL);
    request->active = true;
    if (unlikely(request->rider))
        request->rider->start(request->rider);
    int error = request->class->start(request);
    if (error)
        request->active = false;
    return error;
}

int impl_start(struct request **request)
{
    int error = start(*request);
    if (error)
        call_blame((*request)->subject);
    return error;
}

int impl_startall(int count, MPI_Request *array_of_requests)
{
    int error = MPI_SUCCESS;
    for (int i = 0; i < count && !error; i++) {
        struct request *request = request_from_handle(array_of_requests[i]);
        error = request ? impl_start(&request)
                        : reject_handle(OBJECT_REQUEST, HANDLE_BITS(array_of_requests[i]),
                                        "an element of array_of_requests");
    }
    return error;
}
