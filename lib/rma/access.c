#include "lib/rma/access.h"

static uint8_t stripes_within(uintptr_t address, int64_t bytes)
{
    uint64_t further = (address % STRIPE_BYTES + (uint64_t)bytes - 1) / STRIPE_BYTES;
    if (further >= STRIPE_COUNT - 1)
        return UINT8_MAX;
    unsigned unwrapped = ((2U << further) - 1) << stripe_of(address);
    return (uint8_t)(unwrapped | unwrapped >> STRIPE_COUNT);
}

static bool is_atomic(struct action action)
{
    return action.verb >= VERB_ACCUMULATE;
}

int64_t access_plan_piece(struct access *access, int64_t limit)
{
    int64_t bytes = min64(access->bytes, limit);
    if (!is_atomic(access->action))
        return bytes;
    if (bytes < access->bytes)
        bytes -= bytes % max64(access->action.element.bytes, 1);
    if (access->target.layout)
        access->action.stripes = stripes_within(access->lowest, access->span);
    else
        access->action.stripes = stripes_within(access->lowest + access->target.position, bytes);
    return bytes;
}

static void update(struct access *access, int64_t bytes)
{
    struct action action = access->action;
    if (action.verb == VERB_SWAP)
        swap_if_equal(cursor_dense_next(&access->target), cursor_dense_next(&access->operand),
                      (size_t)bytes);
    else if (action.verb == VERB_PUT || action.op == REDUCE_REPLACE)
        cursor_copy(&access->target, &access->operand, bytes);
    else
        cursor_reduce(&access->target, &access->operand, bytes,
                      reduce_kernel_for(action.op, action.element), action.element.bytes);
}

void access_perform_piece(struct access *access, struct control *control, int64_t bytes)
{
    /* Everybody takes guards in the same order. */
    unsigned stripes = access->action.stripes;
    for (unsigned rest = stripes; rest; rest &= rest - 1)
        guard_enter(&control->stripes[__builtin_ctz(rest)]);

    int64_t start = access->target.position;
    if (access->action.fetches)
        cursor_copy(&access->result, &access->target, bytes);
    if (action_operand_bytes(access->action, bytes) > 0) {
        cursor_seek(&access->target, start);
        update(access, bytes);
    }
    access->bytes -= bytes;

    for (unsigned rest = stripes; rest; rest &= rest - 1)
        guard_leave(&control->stripes[__builtin_ctz(rest)]);
}

void access_perform(struct access *access, struct control *control)
{
    int64_t limit = is_atomic(access->action) ? STRIPE_BYTES : INT64_MAX;
    while (access->bytes > 0)
        access_perform_piece(access, control, access_plan_piece(access, limit));
}
