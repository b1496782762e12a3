/* Starting, cancelling and freeing requests. */
#include "impl/request.h"
#include "lib/object/checks.h"
#include "lib/p2p/progress.h"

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
