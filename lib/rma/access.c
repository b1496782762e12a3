#include "lib/rma/access.h"

#include "lib/object/lock.h"

void access_apply_scattered(struct access piece)
{
    struct action action = piece.action;
    struct cursor before = piece.target;
    if (action.fetches)
        cursor_copy(&piece.result, &before, piece.bytes);
    if (action.verb == VERB_ACCUMULATE && action.op < REDUCE_KERNEL_COUNT)
        cursor_reduce(&piece.target, &piece.operand, piece.bytes,
                      reduce_kernel_for(action.op, action.element), action.element.bytes);
    else if (action_operand_bytes(action, piece.bytes) > 0)
        cursor_copy(&piece.target, &piece.operand, piece.bytes);
}

void access_perform_long(struct access access, struct control *control)
{
    int64_t limit = access.action.verb < VERB_ACCUMULATE ? INT64_MAX : STRIPE_BYTES;
    int holds = lock_suspend_if_long(access.bytes);
    while (access.bytes > 0) {
        struct access piece = access_first_piece(access, limit);
        access_perform_piece(piece, control);
        access_advance(&access, piece.bytes);
    }
    lock_resume(holds);
}
