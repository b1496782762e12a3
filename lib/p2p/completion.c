/* The wait, test and get-status families. */
#include "impl/request.h"

#include "lib/errors/errhandler.h"
#include "lib/object/checks.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/request.h"

enum manner {
    WAIT,    /* blocks, and frees what is complete */
    TEST,    /* polls once, and frees what is complete */
    INSPECT, /* polls once, and changes nothing */
};

struct request_set {
    enum manner manner;
    int count;
    MPI_Request *handles; /* not written under INSPECT */
    int index;            /* where the latest look at them stopped */
};

static inline int check_set(const struct request_set *set)
{
    for (int i = 0; i < set->count; i++)
        if (unlikely(!request_from_handle(set->handles[i])) && set->handles[i] != MPI_REQUEST_NULL)
            return reject_handle(OBJECT_REQUEST, HANDLE_BITS(set->handles[i]),
                                 "an element of array_of_requests");
    return MPI_SUCCESS;
}

/* NULL for a null handle and for a persistent request that is not started. */
static inline struct request *active_at(const struct request_set *set, int index)
{
    struct request *request = request_from_handle(set->handles[index]);
    return request && request->active ? request : NULL;
}

static void report_nothing(MPI_Status *status)
{
    status_fill_empty(status);
    if (status)
        status->MPI_ERROR = MPI_SUCCESS;
}

static inline int conclude(const struct request_set *set, int index, MPI_Status *status)
{
    struct request *request = active_at(set, index);
    if (!request) {
        report_nothing(status);
        return MPI_SUCCESS;
    }
    if (set->manner == INSPECT)
        return request_report(request, status);
    int error = request_finish(&request, status);
    if (!request)
        set->handles[index] = MPI_REQUEST_NULL;
    return error;
}

/* Concludes one of several. MPI_ERROR is set only once something has failed, and then in all. */
static inline int conclude_into(const struct request_set *set, int index, MPI_Status *statuses,
                                int slot, int outcome_so_far)
{
    int error = conclude(set, index, statuses ? &statuses[slot] : NULL);
    if (likely(!error && !outcome_so_far))
        return MPI_SUCCESS;
    if (!outcome_so_far)
        error_in_status = error;
    for (int earlier = 0; statuses && !outcome_so_far && earlier < slot; earlier++)
        statuses[earlier].MPI_ERROR = MPI_SUCCESS;
    if (statuses)
        statuses[slot].MPI_ERROR = error;
    return MPI_ERR_IN_STATUS;
}

/* Moves the index past the requests that are not pending. */
static inline bool all_are_done(void *subject)
{
    struct request_set *set = subject;
    for (; set->index < set->count; set->index++) {
        const struct request *request = active_at(set, set->index);
        if (request && !request->complete)
            return false;
    }
    return true;
}

/* Sets the index to a complete request, or to MPI_UNDEFINED. False if there is more to wait for. */
static bool any_is_done(void *subject)
{
    struct request_set *set = subject;
    bool any_pending = false;
    for (int i = 0; i < set->count; i++) {
        const struct request *request = active_at(set, i);
        if (request && request->complete) {
            set->index = i;
            return true;
        }
        any_pending |= request != NULL;
    }
    set->index = MPI_UNDEFINED;
    return !any_pending;
}

static ALWAYS_INLINE bool await(struct request_set *set, wait_condition *is_done)
{
    return set->manner == WAIT ? progress_until(is_done, set, (struct wait_options){0})
                               : progress_test_for(is_done, set);
}

static ALWAYS_INLINE int complete_all(struct request_set *set, int *flag, MPI_Status *statuses)
{
    int error = check_set(set);
    if (error)
        return error;
    *flag = await(set, all_are_done);
    for (int i = 0; *flag && i < set->count; i++)
        error = conclude_into(set, i, statuses, i, error);
    return error;
}

/* True only if there are requests, and every handle is valid. */
static inline bool all_are_pending(const struct request_set *set)
{
    for (int i = 0; i < set->count; i++) {
        const struct request *request = active_at(set, i);
        if (!request || request->complete)
            return false;
    }
    return set->count > 0;
}

/* A polling loop mostly finds all as they were, which takes one look at each handle. */
static ALWAYS_INLINE int complete_any(struct request_set *set, int *index, int *flag,
                                      MPI_Status *status)
{
    bool is_in_vain = set->manner != WAIT && all_are_pending(set);
    int error = is_in_vain ? MPI_SUCCESS : check_set(set);
    if (error)
        return error;
    set->index = MPI_UNDEFINED;
    *flag = is_in_vain ? progress_test() && any_is_done(set) : await(set, any_is_done);
    *index = set->index;
    if (*index != MPI_UNDEFINED)
        return conclude(set, *index, status);
    if (*flag)
        report_nothing(status);
    return MPI_SUCCESS;
}

static int complete_some(struct request_set *set, int *outcount, int *indices, MPI_Status *statuses)
{
    int error = check_set(set);
    if (error)
        return error;
    /* Even if one is complete, so that a server that calls this in a loop starves no client. */
    progress_poll();
    bool done = await(set, any_is_done);
    int first = set->index;
    *outcount = done && first == MPI_UNDEFINED ? MPI_UNDEFINED : 0;
    for (int i = first; first != MPI_UNDEFINED && i < set->count; i++) {
        const struct request *request = active_at(set, i);
        if (!request || !request->complete)
            continue;
        indices[*outcount] = i;
        error = conclude_into(set, i, statuses, (*outcount)++, error);
    }
    return error;
}

int impl_wait(struct request **request, MPI_Status *status)
{
    if (!*request || !(*request)->active) {
        report_nothing(status);
        return MPI_SUCCESS;
    }
    request_wait(*request);
    return request_finish(request, status);
}

static bool test_one(const struct request *request)
{
    if (request && request_is_pending(request))
        progress_test();
    return !request || !request_is_pending(request);
}

int impl_test(struct request **request, int *flag, MPI_Status *status)
{
    *flag = test_one(*request);
    return *flag ? impl_wait(request, status) : MPI_SUCCESS;
}

int impl_request_get_status(struct request *request, int *flag, MPI_Status *status)
{
    *flag = test_one(request);
    if (!request || !request->active)
        report_nothing(status);
    else if (*flag)
        return request_report(request, status);
    return MPI_SUCCESS;
}

int impl_waitall(int count, MPI_Request *array_of_requests, MPI_Status *array_of_statuses)
{
    int flag;
    int error = complete_all(&(struct request_set){WAIT, count, array_of_requests, 0}, &flag,
                             array_of_statuses);
    /* The standard leaves the field alone, but MPICH and Open MPI set it and programs read it. */
    for (int i = 0; array_of_statuses && !error && i < count; i++)
        array_of_statuses[i].MPI_ERROR = MPI_SUCCESS;
    return error;
}

int impl_testall(int count, MPI_Request *array_of_requests, int *flag,
                 MPI_Status *array_of_statuses)
{
    return complete_all(&(struct request_set){TEST, count, array_of_requests, 0}, flag,
                        array_of_statuses);
}

int impl_request_get_status_all(int count, const MPI_Request *array_of_requests, int *flag,
                                MPI_Status *array_of_statuses)
{
    return complete_all(&(struct request_set){INSPECT, count, (MPI_Request *)array_of_requests, 0},
                        flag, array_of_statuses);
}

int impl_waitany(int count, MPI_Request *array_of_requests, int *index, MPI_Status *status)
{
    int flag;
    return complete_any(&(struct request_set){WAIT, count, array_of_requests, 0}, index, &flag,
                        status);
}

int impl_testany(int count, MPI_Request *array_of_requests, int *index, int *flag,
                 MPI_Status *status)
{
    return complete_any(&(struct request_set){TEST, count, array_of_requests, 0}, index, flag,
                        status);
}

int impl_request_get_status_any(int count, const MPI_Request *array_of_requests, int *index,
                                int *flag, MPI_Status *status)
{
    return complete_any(&(struct request_set){INSPECT, count, (MPI_Request *)array_of_requests, 0},
                        index, flag, status);
}

int impl_waitsome(int incount, MPI_Request *array_of_requests, int *outcount, int *array_of_indices,
                  MPI_Status *array_of_statuses)
{
    return complete_some(&(struct request_set){WAIT, incount, array_of_requests, 0}, outcount,
                         array_of_indices, array_of_statuses);
}

int impl_testsome(int incount, MPI_Request *array_of_requests, int *outcount, int *array_of_indices,
                  MPI_Status *array_of_statuses)
{
    return complete_some(&(struct request_set){TEST, incount, array_of_requests, 0}, outcount,
                         array_of_indices, array_of_statuses);
}

int impl_request_get_status_some(int incount, const MPI_Request *array_of_requests, int *outcount,
                                 int *array_of_indices, MPI_Status *array_of_statuses)
{
    return complete_some(
        &(struct request_set){INSPECT, incount, (MPI_Request *)array_of_requests, 0}, outcount,
        array_of_indices, array_of_statuses);
}
