/* The predefined reductions. A result has the same bits whichever instructions computed it.
 *
 * A NaN wins every operation, and of two NaNs the left one. Of two equal numbers, such as -0 and
 * +0, the minimum and the maximum are both the left one. Integers wrap around. */
#pragma once

#include "dtype/cursor.h"
#include "dtype/kernels.h"

#include <stdatomic.h>

/* NULL if the operation has no kernel or does not apply to the element. */
reduce_kernel *reduce_kernel_at(enum simd_level level, enum reduce_op op, struct element element);

/* Relaxed, because every thread would choose the same, and code needs no publishing. */
extern _Atomic(reduce_kernel *) chosen_kernels[REDUCE_OP_COUNT][FAMILY_COUNT][FORMAT_COUNT];
reduce_kernel *reduce_kernel_choose(enum reduce_op op, struct element element);

/* The same, at this CPU's level. Any thread may call it. */
static inline reduce_kernel *reduce_kernel_for(enum reduce_op op, struct element element)
{
    reduce_kernel *kernel = atomic_load_explicit(
        &chosen_kernels[op][element.family][element.format], memory_order_relaxed);
    return likely(kernel) ? kernel : reduce_kernel_choose(op, element);
}

/* inout = in OP inout, over the next `bytes` of both, which are whole elements. */
void cursor_reduce(struct cursor *inout, struct cursor *in, int64_t bytes, reduce_kernel *kernel,
                   int element_bytes);
