/* The fast path of an operation: one run of bytes, in an open epoch, that loads and stores reach.
 * Anything else, every mistake included, is left to operation_start(). */
#pragma once

#include "lib/datatype/datatype.h"
#include "lib/rma/window.h"

struct shortcut {
    char *memory;
    int64_t bytes;
    struct target *target;
};

static inline bool shortcut_find(struct win *win, int rank, int64_t displacement, int64_t count,
                                 const struct dtype *type, struct shortcut *shortcut)
{
    if (!win_has_rank(win, rank))
        return false;
    struct target *target = &win->targets[rank];
    if (unlikely(win->epoch == EPOCH_AFTER_FENCE))
        win->epoch = EPOCH_FENCE;
    if (!target->memory || !(target->is_open || win->epoch >= EPOCH_FENCE) || !type->dense ||
        type->true_lb != 0)
        return false;
    int64_t offset;
    int64_t bytes;
    if (__builtin_mul_overflow(displacement, target->disp_unit, &offset) || offset < 0 ||
        __builtin_mul_overflow(count, type->size, &bytes) || bytes > target->size - offset)
        return false;
    *shortcut = (struct shortcut){target->memory + offset, bytes, target};
    return true;
}
