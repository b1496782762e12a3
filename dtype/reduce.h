/* The predefined reductions. A result has the same bits whichever instructions computed it.
 *
 * A NaN wins every operation, and of two NaNs the left one. Of two equal numbers, such as -0 and
 * +0, the minimum and the maximum are both the left one. Integers wrap around. */
#pragma once

#include "dtype/cursor.h"

enum reduce_op {
    REDUCE_SUM,
    REDUCE_PROD,
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_LAND,
    REDUCE_LOR,
    REDUCE_LXOR,
    REDUCE_BAND,
    REDUCE_BOR,
    REDUCE_BXOR,
    REDUCE_MINLOC,
    REDUCE_MAXLOC,
    REDUCE_KERNEL_COUNT,
    /* These have no kernel. */
    REDUCE_REPLACE = REDUCE_KERNEL_COUNT,
    REDUCE_NO_OP,
    REDUCE_USER,
};

/* out[i] = left[i] OP right[i], on packed elements, so pairs have no padding. `out` may be `left`
 * or `right`, and nothing need be aligned. */
typedef void reduce_kernel(void *out, const void *left, const void *right, int64_t count);

/* NULL if the operation has no kernel or does not apply to the element. */
reduce_kernel *reduce_kernel_for(enum reduce_op op, struct element element);
reduce_kernel *reduce_kernel_at(enum simd_level level, enum reduce_op op, struct element element);

/* inout = in OP inout, over the next `bytes` of both, which are whole elements. */
void cursor_reduce(struct cursor *inout, struct cursor *in, int64_t bytes, reduce_kernel *kernel,
                   int element_bytes);
