#include "lib/p2p/request.h"

#include "lib/object/call.h"
#include "lib/object/status.h"

#include <stdlib.h>

int request_free_memory(struct request *request)
{
    free(request);
    return MPI_SUCCESS;
}

int request_ignore_cancel(struct request *request)
{
    (void)request;
    return MPI_SUCCESS;
}

struct request *request_create_complete(struct object *subject)
{
    static const struct request_class class = {.cancel = request_ignore_cancel,
                                               .destroy = request_free_memory};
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
