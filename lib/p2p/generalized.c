/* Generalized requests, whose work the user does. */
#include "impl/request.h"

#include "lib/object/lock.h"
#include "lib/object/status.h"
#include "lib/p2p/request.h"

#include <stdlib.h>

struct generalized {
    struct request request;
    MPI_Grequest_query_function *query;
    MPI_Grequest_free_function *release;
    MPI_Grequest_cancel_function *cancel;
    void *state;
};

static int outcome_of(const char *callback, int error)
{
    return error ? fail(error, "the generalized request's %s failed", callback) : MPI_SUCCESS;
}

static int cancel_generalized(struct request *request)
{
    struct generalized *self = (struct generalized *)request;
    bool complete = request->complete;
    int depth = lock_suspend();
    int error = self->cancel ? self->cancel(self->state, complete) : MPI_SUCCESS;
    lock_resume(depth);
    return outcome_of("cancel_fn", error);
}

static int report_generalized(struct request *request, MPI_Status *status)
{
    struct generalized *self = (struct generalized *)request;
    MPI_Status unwanted = {0};
    if (!status)
        status = &unwanted;
    status_fill_empty(status);
    int depth = lock_suspend();
    int error = self->query ? self->query(self->state, status) : MPI_SUCCESS;
    lock_resume(depth);
    return outcome_of("query_fn", error);
}

static int destroy_generalized(struct request *request)
{
    struct generalized *self = (struct generalized *)request;
    int depth = lock_suspend();
    int error = self->release ? self->release(self->state) : MPI_SUCCESS;
    lock_resume(depth);
    free(self);
    return outcome_of("free_fn", error);
}

static const struct request_class generalized_class = {.cancel = cancel_generalized,
                                                       .report = report_generalized,
                                                       .destroy = destroy_generalized,
                                                       .completed_by_user = true};

int impl_grequest_start(MPI_Grequest_query_function *query_fn, MPI_Grequest_free_function *free_fn,
                        MPI_Grequest_cancel_function *cancel_fn, void *extra_state,
                        struct request **request)
{
    struct generalized *self = allocate(sizeof *self);
    request_init(&self->request, &generalized_class, NULL);
    self->query = query_fn;
    self->release = free_fn;
    self->cancel = cancel_fn;
    self->state = extra_state;
    *request = &self->request;
    return MPI_SUCCESS;
}

int impl_grequest_complete(struct request *request)
{
    if (request->class != &generalized_class)
        return fail(MPI_ERR_REQUEST, "the request did not come from MPI_Grequest_start");
    request_complete(request);
    return MPI_SUCCESS;
}
