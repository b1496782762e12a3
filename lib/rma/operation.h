/* The way of every operation: check it, find the target's memory, and do it or send it. */
#pragma once

#include "lib/datatype/op.h"
#include "lib/rma/epoch.h"

#define NO_BUFFER buffer_of_bytes(NULL, INT64_MAX) /* whatever is not fetched fits in it */

/* An operation as the user gave it. */
struct operation {
    enum verb verb;
    bool fetches;
    struct buffer operand, result; /* or NO_BUFFER */
    int rank;
    int64_t displacement, count;
    const struct datatype *datatype; /* the target's */
    const struct op *op;             /* of an accumulate */
};

static ALWAYS_INLINE struct action operation_action(const struct operation *operation)
{
    enum reduce_op op = operation->verb == VERB_ACCUMULATE ? operation->op->kind : REDUCE_REPLACE;
    return (struct action){operation->verb, operation->verb == VERB_GET ? REDUCE_NO_OP : op,
                           operation->fetches, operation->datatype->type->element};
}

/* Whether `span`, which is relative to the displacement, lies in the target's memory. */
static inline bool target_holds(const struct target *target, int64_t displacement, struct run span,
                                int64_t *first)
{
    return displacement >= 0 && !__builtin_mul_overflow(displacement, target->disp_unit, first) &&
           !__builtin_add_overflow(*first, span.offset, first) && *first >= 0 &&
           span.bytes <= target->size - *first;
}

/* Writes nothing if it fails. */
int operation_start_in_pieces(struct win *win, const struct operation *operation);

static ALWAYS_INLINE bool is_like_target(const struct operation *operation, struct buffer buffer)
{
    return likely(buffer.type == operation->datatype->type) &&
           likely(buffer.count == operation->count);
}

/* Whether it is within reach, and the same short run of bytes on every side. */
static ALWAYS_INLINE bool is_one_piece(const struct win *win, const struct operation *operation,
                                       struct run *run)
{
    const struct target *target = &win->targets[operation->rank];
    const struct dtype *type = operation->datatype->type;
    return likely(target->memory) && likely(type->dense) && likely(type->true_lb == 0) &&
           (operation_action(operation).op == REDUCE_NO_OP ||
            is_like_target(operation, operation->operand)) &&
           (!operation->fetches || is_like_target(operation, operation->result)) &&
           !__builtin_mul_overflow(operation->count, type->size, &run->bytes) &&
           likely(run->bytes > 0 && run->bytes <= STRIPE_BYTES) &&
           likely(target_holds(target, operation->displacement, (struct run){0, run->bytes},
                               &run->offset)) &&
           (operation->verb < VERB_ACCUMULATE ||
            likely(!stripes_beyond_first(target->address + (uintptr_t)run->offset, run->bytes)));
}

/* The same. One piece needs no cursor, and the compiler keeps only the steps of the call's verb. */
static ALWAYS_INLINE int operation_start(struct win *win, const struct operation *operation)
{
    struct action action = operation_action(operation);
    bool reduces = action.op != REDUCE_REPLACE && action.op != REDUCE_NO_OP;
    reduce_kernel *kernel = reduces ? reduce_kernel_for(action.op, action.element) : NULL;
    struct run run;
    if (unlikely((reduces && !kernel) || !win_has_rank(win, operation->rank) ||
                 !is_one_piece(win, operation, &run) ||
                 !(likely(epoch_is_open(win, operation->rank)) || epoch_opens_by_fence(win)))) {
        /* Only this copy need exist in memory. */
        struct operation copy = {operation->verb,   operation->fetches,  operation->operand,
                                 operation->result, operation->rank,     operation->displacement,
                                 operation->count,  operation->datatype, operation->op};
        return operation_start_in_pieces(win, &copy);
    }
    const struct target *target = &win->targets[operation->rank];
    char *memory = target->memory + run.offset;
    struct spinlock *stripe = &target->control->stripes[stripe_of(target->address + run.offset)];
    if (action.verb >= VERB_ACCUMULATE)
        spinlock_acquire(stripe);
    action_apply(action, kernel, memory, operation->operand.base, operation->result.base,
                 (size_t)run.bytes);
    if (action.verb >= VERB_ACCUMULATE)
        spinlock_release(stripe);
    return MPI_SUCCESS;
}
