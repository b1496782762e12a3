/* What an operation does to a target's memory. The origin runs this code on memory that it can
 * reach, and the target runs the same code on its private memory.
 *
 * An access is passed by value, so that it stays in registers where these functions are inlined. */
#pragma once

#include "dtype/reduce.h"
#include "lib/rma/control.h"

enum verb { VERB_PUT, VERB_GET, VERB_ACCUMULATE, VERB_SWAP };

/* Holds no pointer, so it may travel. */
struct action {
    uint8_t verb;
    uint8_t op;      /* an enum reduce_op */
    bool fetches;    /* the target's old bytes go to the result */
    uint8_t stripes; /* a bit for each to lock */
    struct element element;
};

/* An operation that has passed its checks. */
struct access {
    struct action action;
    struct cursor target, operand, result;
    int64_t bytes;    /* still to do */
    uintptr_t lowest; /* the target's address of the first byte of `span` */
    int64_t span;     /* the bytes from the lowest that it touches to the highest */
};

/* How much of the operand goes with `bytes` of the target. */
static inline int64_t action_operand_bytes(struct action action, int64_t bytes)
{
    if (action.verb == VERB_GET || (action.verb == VERB_ACCUMULATE && action.op == REDUCE_NO_OP))
        return 0;
    /* The new value, and then the one to compare with. */
    return action.verb == VERB_SWAP ? 2 * bytes : bytes;
}

static inline void access_advance(struct access *access, int64_t bytes)
{
    access->target.position += bytes;
    access->operand.position += bytes;
    access->result.position += bytes;
    access->bytes -= bytes;
}

static inline uint8_t stripes_within(uintptr_t address, int64_t bytes)
{
    uint64_t further = (address % STRIPE_BYTES + (uint64_t)bytes - 1) / STRIPE_BYTES;
    unsigned first = address / STRIPE_BYTES % STRIPE_COUNT;
    if (likely(further == 0))
        return (uint8_t)(1U << first);
    unsigned unwrapped = ((2U << min64((int64_t)further, STRIPE_COUNT)) - 1) << first;
    return (uint8_t)(unwrapped | unwrapped >> STRIPE_COUNT);
}

/* The start of an access, of at most `limit` bytes, with the stripes that it takes. */
static ALWAYS_INLINE struct access access_first_piece(struct access access, int64_t limit)
{
    if (access.bytes > limit)
        access.bytes = limit - limit % max64(access.action.element.bytes, 1);
    if (access.action.verb < VERB_ACCUMULATE)
        access.action.stripes = 0;
    else if (access.target.layout)
        access.action.stripes = stripes_within(access.lowest, access.span);
    else
        access.action.stripes =
            stripes_within(access.lowest + (uintptr_t)access.target.position, access.bytes);
    return access;
}

static ALWAYS_INLINE void access_apply_dense(struct access piece)
{
    struct action action = piece.action;
    char *target = cursor_dense_next(&piece.target);
    const char *operand = cursor_dense_next(&piece.operand);
    size_t bytes = (size_t)piece.bytes;
    if (action.fetches)
        copy_bytes(cursor_dense_next(&piece.result), target, bytes);
    if (action.verb == VERB_ACCUMULATE && action.op < REDUCE_KERNEL_COUNT)
        reduce_kernel_for(action.op, action.element)(target, operand, target,
                                                     (uint32_t)bytes / action.element.bytes);
    else if (action.verb == VERB_SWAP ? memcmp(target, operand + bytes, bytes) == 0
                                      : action_operand_bytes(action, piece.bytes) > 0)
        copy_bytes(target, operand, bytes);
}

void access_apply_scattered(struct access piece);

/* Atomic, unless it is a put or a get. `control` is the target's. */
static ALWAYS_INLINE void access_perform_piece(struct access piece, struct control *control)
{
    INVARIANT(piece.action.verb < VERB_ACCUMULATE || piece.action.stripes);
    /* Everybody takes stripes in the same order. */
    for (unsigned rest = piece.action.stripes; rest; rest &= rest - 1)
        spinlock_acquire(&control->stripes[__builtin_ctz(rest)]);
    if (likely(!piece.target.layout && !piece.operand.layout && !piece.result.layout))
        access_apply_dense(piece);
    else
        access_apply_scattered(piece);
    for (unsigned rest = piece.action.stripes; rest; rest &= rest - 1)
        spinlock_release(&control->stripes[__builtin_ctz(rest)]);
}

void access_perform_long(struct access access, struct control *control);

static ALWAYS_INLINE void access_perform(struct access access, struct control *control)
{
    if (likely(access.bytes <= STRIPE_BYTES))
        access_perform_piece(access_first_piece(access, STRIPE_BYTES), control);
    else
        access_perform_long(access, control);
}
