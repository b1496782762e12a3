/* The tables of reduction kernels. A kernel that does not exist is NULL. */
#pragma once

#include "dtype/reduce.h"

reduce_kernel *vector_kernel(enum simd_level level, enum reduce_op op, enum format format);

/* For the formats that have no SIMD instructions. */
reduce_kernel *scalar_kernel(enum reduce_op op, enum format format);

reduce_kernel *complex_kernel(enum reduce_op op, enum format format);
reduce_kernel *pair_kernel(enum reduce_op op, enum format value, enum format index);
