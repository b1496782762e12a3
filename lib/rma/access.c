#include "lib/rma/access.h"

#include "lib/object/lock.h"

/* The stripes that an action must lock for some bytes of the target's, with a bit for each. */
static unsigned action_stripes(struct action action, uintptr_t address, int64_t bytes)
{
    int64_t further = min64(stripes_beyond_first(address, bytes), STRIPE_COUNT);
    unsigned unwrapped = ((2U << further) - 1) << stripe_of(address);
    return action.verb < VERB_ACCUMULATE ? 0 : (uint8_t)(unwrapped | unwrapped >> STRIPE_COUNT);
}

struct access_piece access_next_piece(const struct access *access, int64_t most_bytes)
{
    int64_t bytes = access->bytes;
    if (bytes > most_bytes)
        bytes = most_bytes - most_bytes % max64(access->action.element.bytes, 1);
    if (access->target.layout)
        return (struct access_piece){bytes,
                                     action_stripes(access->action, access->lowest, access->span)};
    uintptr_t address = access->lowest + (uintptr_t)access->target.position;
    return (struct access_piece){bytes, action_stripes(access->action, address, bytes)};
}

void access_advance(struct access *access, int64_t bytes)
{
    access->target.position += bytes;
    access->operand.position += bytes;
    access->result.position += bytes;
    access->bytes -= bytes;
}

static void apply_scattered(struct access access, reduce_kernel *kernel, int64_t bytes)
{
    struct cursor before = access.target;
    if (access.action.fetches)
        cursor_copy(&access.result, &before, bytes);
    if (kernel)
        cursor_reduce(&access.target, &access.operand, bytes, kernel, access.action.element.bytes);
    else if (access.action.op == REDUCE_REPLACE)
        cursor_copy(&access.target, &access.operand, bytes);
}

void access_perform_piece(const struct access *access, struct access_piece piece,
                          struct control *control)
{
    struct action action = access->action;
    reduce_kernel *kernel =
        action.op < REDUCE_KERNEL_COUNT ? reduce_kernel_for(action.op, action.element) : NULL;
    INVARIANT(action.verb < VERB_ACCUMULATE || piece.stripes);
    /* Everybody takes stripes in the same order. */
    for (unsigned rest = piece.stripes; rest; rest &= rest - 1)
        spinlock_acquire(&control->stripes[__builtin_ctz(rest)]);
    if (access->target.layout || access->operand.layout || access->result.layout)
        apply_scattered(*access, kernel, piece.bytes);
    else
        action_apply(action, kernel, cursor_dense_next(&access->target),
                     cursor_dense_next(&access->operand), cursor_dense_next(&access->result),
                     (size_t)piece.bytes);
    for (unsigned rest = piece.stripes; rest; rest &= rest - 1)
        spinlock_release(&control->stripes[__builtin_ctz(rest)]);
}

void access_perform(struct access *access, struct control *control)
{
    int64_t most_bytes = access->action.verb < VERB_ACCUMULATE ? INT64_MAX : STRIPE_BYTES;
    int holds = lock_suspend_if_long(access->bytes);
    while (access->bytes > 0) {
        struct access_piece piece = access_next_piece(access, most_bytes);
        access_perform_piece(access, piece, control);
        access_advance(access, piece.bytes);
    }
    lock_resume(holds);
}
