/* The fast path of an operation: one run of bytes, in an open epoch, that loads and stores reach.
 * Anything else, every mistake included, is left to operation_start(). */
#pragma once

#include "lib/datatype/datatype.h"
#include "lib/datatype/op.h"
#include "lib/rma/access.h"
#include "lib/rma/window.h"
#include "shm/copy.h"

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

/* The last predefined pair to pass the checks. Programs tend to repeat one. */
extern struct checked_pair {
    const struct op *op;
    const struct dtype *type;
    reduce_kernel *kernel;
} checked_pair HIDDEN;

static inline bool pair_is_checked(const struct op *op, const struct dtype *type)
{
    return op == checked_pair.op && type == checked_pair.type;
}

/* Returns NULL if the bytes lie in two stripes. */
static inline struct guard *shortcut_only_guard(struct shortcut shortcut)
{
    const struct target *target = shortcut.target;
    uintptr_t address = target->address + (uintptr_t)(shortcut.memory - target->memory);
    if (address % STRIPE_BYTES + (uintptr_t)shortcut.bytes > STRIPE_BYTES)
        return NULL;
    return &target->control->stripes[stripe_of(address)];
}

/* For `count` elements of one type on all sides. `result` may be NULL. */
static ALWAYS_INLINE bool shortcut_accumulate(struct win *win, int rank, int64_t displacement,
                                              int64_t count, const struct dtype *type,
                                              const struct op *op, const void *operand,
                                              void *result)
{
    struct shortcut shortcut;
    if (!pair_is_checked(op, type) ||
        !shortcut_find(win, rank, displacement, count, type, &shortcut))
        return false;
    struct guard *guard = shortcut_only_guard(shortcut);
    if (!guard)
        return false;

    guard_enter(guard);
    if (result)
        copy_bytes(result, shortcut.memory, (size_t)shortcut.bytes);
    if (checked_pair.kernel)
        checked_pair.kernel(shortcut.memory, operand, shortcut.memory, count);
    else if (op->kind == REDUCE_REPLACE)
        copy_bytes(shortcut.memory, operand, (size_t)shortcut.bytes);
    guard_leave(guard);
    return true;
}
