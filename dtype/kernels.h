/* The predefined operations and their kernels. A kernel that does not exist is NULL. */
#pragma once

#include "dtype/element.h"
#include "shm/os/cpus.h"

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
    REDUCE_OP_COUNT,
};

/* out[i] = left[i] OP right[i], on packed elements, so pairs have no padding. `out` may be `left`
 * or `right`, and nothing need be aligned. */
typedef void reduce_kernel(void *out, const void *left, const void *right, int64_t count);

reduce_kernel *vector_kernel(enum simd_level level, enum reduce_op op, enum format format);

/* For the formats that have no SIMD instructions. */
reduce_kernel *scalar_kernel(enum reduce_op op, enum format format);

reduce_kernel *complex_kernel(enum reduce_op op, enum format format);
reduce_kernel *pair_kernel(enum reduce_op op, enum format value, enum format index);
