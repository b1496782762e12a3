/* Requests. Each kind embeds this structure first and supplies a class. */
#pragma once

#include "lib/object/impl.h"

struct request;

struct request_class {
    /* Only a persistent request has this. It is called with the request active. */
    int (*start)(struct request *request);
    /* NULL where the standard forbids cancelling. */
    int (*cancel)(struct request *request);
    /* Fills `status`, which may be NULL, and returns the outcome with fail(). It may be called
     * more than once. NULL gives an empty status and the request's `error`. */
    int (*report)(struct request *request, MPI_Status *status);
    /* Frees the request's memory. */
    int (*destroy)(struct request *request);
    /* The user needs a copy of the handle to complete it, even after MPI_Request_free. */
    bool completed_by_user;
    /* `report` has nothing to do unless there is a status or an `error`. */
    bool reports_only_on_demand;
};

/* Work that goes with a request of any class, such as copying a Fortran array section. */
struct request_rider {
    void (*start)(struct request_rider *rider);    /* before each start of a persistent request */
    void (*complete)(struct request_rider *rider); /* perhaps more than once for each start */
    void (*destroy)(struct request_rider *rider);
};

struct request {
    struct object object;
    const struct request_class *class;
    struct object *subject; /* whose error handler applies; counted, or NULL */
    bool active;            /* started, and not yet seen to be complete by the user */
    bool complete;
    bool cancelled;
    int error;
    /* Called on completion, perhaps in the middle of reading a ring: leave real work to a task. */
    void (*notify)(struct request *request);
    void *owner;                 /* for `notify` */
    struct request_rider *rider; /* or NULL */
};

/* For a request inside another structure, which the user never sees. */
static inline void request_init_internal(struct request *request,
                                         void (*notify)(struct request *request), void *owner)
{
    request->complete = false;
    request->cancelled = false;
    request->error = MPI_SUCCESS;
    request->notify = notify;
    request->owner = owner;
}

/* The request starts out active unless its class is persistent. */
static inline void request_init(struct request *request, const struct request_class *class,
                                struct object *subject)
{
    object_init(&request->object, OBJECT_REQUEST, NULL);
    request_init_internal(request, NULL, NULL);
    request->class = class;
    request->subject = subject;
    request->rider = NULL;
    request->active = !class->start;
    if (subject)
        object_retain(subject);
}

/* The request may be gone afterwards. */
static inline void request_complete(struct request *request)
{
    request->complete = true;
    if (request->notify)
        request->notify(request);
}

static inline bool request_is_pending(const struct request *request)
{
    return request->active && !request->complete;
}

/* For classes that have nothing to destroy, and for which a cancel always comes too late. */
int request_free_memory(struct request *request);
int request_ignore_cancel(struct request *request);

/* A request for an operation that was over when its call returned. */
struct request *request_create_complete(struct object *subject);

int request_report(struct request *request, MPI_Status *status);

static inline int request_destroy(struct request *request)
{
    struct object *subject = request->subject;
    struct request_rider *rider = request->rider;
    object_retire_handle(&request->object);
    int error = request->class->destroy(request);
    if (unlikely(rider))
        rider->destroy(rider);
    if (subject)
        object_release(subject);
    return error;
}

/* Reports on a complete request. Then frees it and clears *request, unless it is persistent. */
static inline int request_finish(struct request **request, MPI_Status *status)
{
    struct request *done = *request;
    bool is_silent = done->class->reports_only_on_demand && !status && !done->error && !done->rider;
    int error = is_silent ? MPI_SUCCESS : request_report(done, status);
    done->active = false;
    if (done->class->start)
        return error;
    int later_error = request_destroy(done);
    *request = NULL;
    return error ? error : later_error;
}

/* Frees the request now, or when it completes. */
int request_abandon(struct request *request);
