/* The way of every operation: check it, find the target's memory, and do it or send it.
 *
 * Each call has this inlined, so that the compiler drops the steps that it has no use for. */
#pragma once

#include "lib/datatype/datatype.h"
#include "lib/rma/epoch.h"

/* An operation as the user gave it. A buffer that it has no use for repeats `target`. */
struct operation {
    struct action action;
    struct buffer operand, result;
    struct buffer target; /* with no base */
    int rank;
    int64_t displacement;
};

/* Where the target buffer's base is. */
struct location {
    uintptr_t address; /* in the target's process */
    uintptr_t base;    /* in the process that does the work */
    bool is_remote;    /* that is the target's, and not this one */
    bool is_urgent;    /* it spans regions, some of which later operations may reach directly */
};

int operation_reject_sizes(enum verb verb, struct buffer operand, struct buffer target,
                           struct buffer result) COLD;
int operation_reject_range(const struct win *win, int rank, int64_t displacement,
                           int64_t bytes) COLD;
int operation_locate_attached(struct win *win, int rank, int64_t displacement, struct buffer target,
                              struct location *location);

/* Returns false if memory could not hold the buffer. */
static inline bool operation_measure(struct buffer buffer, int64_t *bytes)
{
    int64_t reach;
    return !__builtin_mul_overflow(buffer.count, buffer.type->size, bytes) &&
           (likely(buffer_is_dense(buffer)) ||
            !__builtin_mul_overflow(buffer.count, buffer.type->extent, &reach));
}

static ALWAYS_INLINE int operation_locate(struct win *win, struct operation operation,
                                          struct run span, struct location *location)
{
    if (unlikely(win->flavor == MPI_WIN_FLAVOR_DYNAMIC)) {
        struct location attached;
        int error = operation_locate_attached(win, operation.rank, operation.displacement,
                                              operation.target, &attached);
        *location = attached;
        return error;
    }
    const struct target *target = &win->targets[operation.rank];
    int64_t offset;
    int64_t first;
    if (unlikely(operation.displacement < 0 ||
                 __builtin_mul_overflow(operation.displacement, target->disp_unit, &offset) ||
                 __builtin_add_overflow(offset, span.offset, &first) || first < 0 ||
                 span.bytes > target->size - first))
        return refused(
            operation_reject_range(win, operation.rank, operation.displacement, span.bytes));
    location->address = target->address + (uintptr_t)offset;
    location->is_remote = !target->memory;
    location->base = target->memory ? (uintptr_t)(target->memory + offset) : location->address;
    return MPI_SUCCESS;
}

static ALWAYS_INLINE int operation_dispatch(struct win *win, int rank, struct access access,
                                            struct location location)
{
    const struct target *target = &win->targets[rank];
    if (likely(!location.is_remote)) {
        access_perform(access, target->control);
        return MPI_SUCCESS;
    }
    bitmap_add(win->pending, rank);
    int error = endpoint_send(target->endpoint, access, target->control_offset);
    if (location.is_urgent)
        endpoint_complete(target->endpoint, REMOTELY);
    return error;
}

/* Writes nothing if it fails. As in a message, a source may be shorter than its destination. */
static ALWAYS_INLINE int operation_start(struct win *win, struct operation operation)
{
    if (!win_has_rank(win, operation.rank))
        return win_check_null_rank(win, operation.rank, "target_rank");
    struct access access = {.action = operation.action};
    int64_t target_bytes, result_bytes;
    if (unlikely(!operation_measure(operation.operand, &access.bytes) ||
                 !operation_measure(operation.target, &target_bytes) ||
                 !operation_measure(operation.result, &result_bytes) ||
                 access.bytes > target_bytes || target_bytes > result_bytes))
        return operation_reject_sizes(operation.action.verb, operation.operand, operation.target,
                                      operation.result);
    int error = epoch_admit(win, operation.rank);
    if (unlikely(error || target_bytes == 0))
        return error;

    struct run span = likely(buffer_is_dense(operation.target))
                          ? (struct run){operation.target.type->true_lb, target_bytes}
                          : dtype_span(operation.target.type, operation.target.count);
    struct location location = {0};
    error = operation_locate(win, operation, span, &location);
    if (unlikely(error))
        return error;
    access.lowest = location.address + (uintptr_t)span.offset;
    access.span = span.bytes;
    operation.target.base = (void *)location.base;
    cursor_open(&access.target, operation.target);
    if (operation.action.verb != VERB_GET)
        cursor_open(&access.operand, operation.operand);
    if (operation.action.fetches)
        cursor_open(&access.result, operation.result);
    if (likely(access.bytes > 0))
        error = operation_dispatch(win, operation.rank, access, location);
    if (likely(!operation.action.fetches || access.bytes == target_bytes) || error)
        return error;

    /* What has no operand is only read. */
    access_advance(&access, access.bytes);
    access.bytes = target_bytes - access.target.position;
    access.action.op = REDUCE_NO_OP;
    return operation_dispatch(win, operation.rank, access, location);
}
