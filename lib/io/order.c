#include "lib/io/order.h"

#include "lib/collective/internal.h"
#include "lib/object/lock.h"
#include "lib/object/status.h"
#include "lib/p2p/progress.h"

#include <stdlib.h>

/* Collective. Rank 0 moves the shared pointer once all ranks' earlier accesses have. */
static int64_t claim_in_rank_order(struct file *file, int64_t etypes)
{
    struct comm *comm = file->comm;
    int64_t *wishes = allocate((size_t)comm->size * sizeof *wishes);
    comm_allgather(comm, &etypes, wishes, sizeof etypes);
    int64_t before = 0;
    int64_t total = 0;
    for (int rank = 0; rank < comm->size; rank++) {
        before += rank < comm->rank ? wishes[rank] : 0;
        total += wishes[rank];
    }
    free(wishes);

    int64_t start = comm->rank == 0 ? atomic_fetch_add(&file->commons->shared_pointer, total) : 0;
    comm_bcast(comm, &start, sizeof start, 0);
    return start + before;
}

static int64_t claim_position(struct file *file, const struct order *order, int64_t etypes)
{
    int64_t pointer = file->pointer;
    switch (order->positioning) {
    case AT_OWN_POINTER:
        file->pointer += min64(etypes, INT64_MAX - pointer);
        return pointer;
    case AT_SHARED_POINTER:
        return atomic_fetch_add(&file->commons->shared_pointer, etypes);
    case IN_RANK_ORDER:
        return claim_in_rank_order(file, etypes);
    default:
        return order->offset;
    }
}

/* A faulty access comes out empty, so that it can still keep the other ranks company. */
static int set_up(struct access *access, struct file *file, const struct order *order)
{
    access_init(access, file, order->direction, order->base, order->count, order->datatype);
    bool is_sequential = order->positioning >= AT_SHARED_POINTER;
    int error = is_sequential ? MPI_SUCCESS : file_check_random_access(file);
    if (!error)
        error = access_prepare(access);
    int64_t position = claim_position(file, order, error ? 0 : access_etypes(access));
    return error ? error : access_aim(access, position);
}

static void run_alone(struct access *access)
{
    int depth = lock_suspend();
    independent_run(access);
    lock_resume(depth);
    access_complete(access);
}

int order_run(struct file *file, struct order order, MPI_Status *status)
{
    struct access access;
    int error = set_up(&access, file, &order);
    if (order.company == TOGETHER)
        collective_start(&access);
    else
        run_alone(&access);
    request_wait(&access.request);

    if (!error)
        error = access_report(&access, status);
    access_end(&access);
    return error;
}

static int report_request(struct request *request, MPI_Status *status)
{
    return access_report((struct access *)request, status);
}

static int destroy_request(struct request *request)
{
    access_end((struct access *)request);
    free(request);
    return MPI_SUCCESS;
}

static int too_late_to_cancel(struct request *request)
{
    (void)request;
    return MPI_SUCCESS;
}

int order_start(struct file *file, struct order order, struct request **request)
{
    static const struct request_class classes[] = {
        [ALONE] = {.cancel = too_late_to_cancel,
                   .report = report_request,
                   .destroy = destroy_request},
        [TOGETHER] = {.report = report_request, .destroy = destroy_request},
    };
    struct access *access = allocate(sizeof *access);
    int error = set_up(access, file, &order);
    request_init(&access->request, &classes[order.company], &file->object);
    access->nonblocking = true;
    if (order.company == TOGETHER)
        collective_start(access);
    else
        background_start(access);

    if (error)
        request_abandon(&access->request);
    else
        *request = &access->request;
    return error;
}

int order_begin_split(struct file *file, const char *form, struct order order)
{
    if (file->split.form)
        return fail(MPI_ERR_IO,
                    "a split collective has already begun on '%s'\n  Call MPI_File_%s_end first.",
                    file->name, file->split.form);
    int error = order_run(file, order, &file->split.status);
    if (!error)
        file->split.form = form;
    return error;
}

int order_end_split(struct file *file, const char *form, MPI_Status *status)
{
    if (!file->split.form || strcmp(file->split.form, form) != 0)
        return fail(MPI_ERR_IO, "MPI_File_%s_begin has not been called on '%s'", form, file->name);
    file->split.form = NULL;
    status_fill(status, MPI_ANY_SOURCE, MPI_ANY_TAG, status_bytes(&file->split.status));
    return MPI_SUCCESS;
}
