/* Reduction kernels. */
#pragma once

#include "dtype/dtype.h"

/* out[i] = left[i] OP right[i]. `out` may be `left` or `right`, and nothing need be aligned. */
typedef void reduce_kernel(void *out, const void *left, const void *right, int64_t count);
