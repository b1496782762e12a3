#include "dtype/reduce.h"

_Atomic(reduce_kernel *) chosen_kernels[REDUCE_OP_COUNT][FAMILY_COUNT][FORMAT_COUNT];

static bool applies(enum reduce_op op, enum family family)
{
    switch (op) {
    case REDUCE_SUM:
    case REDUCE_PROD:
        return family == FAMILY_INTEGER || family == FAMILY_REAL || family == FAMILY_COMPLEX;
    case REDUCE_MIN:
    case REDUCE_MAX:
        return family == FAMILY_INTEGER || family == FAMILY_REAL;
    case REDUCE_LAND:
    case REDUCE_LOR:
    case REDUCE_LXOR:
        return family == FAMILY_INTEGER || family == FAMILY_LOGICAL;
    case REDUCE_BAND:
    case REDUCE_BOR:
    case REDUCE_BXOR:
        return family == FAMILY_INTEGER || family == FAMILY_BYTE;
    case REDUCE_MINLOC:
    case REDUCE_MAXLOC:
        return family == FAMILY_PAIR;
    default:
        return false;
    }
}

reduce_kernel *reduce_kernel_at(enum simd_level level, enum reduce_op op, struct element element)
{
    if (!applies(op, element.family))
        return NULL;
    if (element.family == FAMILY_PAIR)
        return pair_kernel(op, element.format, element.index_format);
    if (element.family == FAMILY_COMPLEX)
        return complex_kernel(op, element.format);
    reduce_kernel *kernel = vector_kernel(level, op, element.format);
    return kernel ? kernel : scalar_kernel(op, element.format);
}

reduce_kernel *reduce_kernel_choose(enum reduce_op op, struct element element)
{
    reduce_kernel *kernel = reduce_kernel_at(cpu_simd_level(), op, element);
    /* The table has no place for a pair's second format. */
    if (kernel && element.family != FAMILY_PAIR)
        atomic_store_explicit(&chosen_kernels[op][element.family][element.format], kernel,
                              memory_order_relaxed);
    return kernel;
}

/* The next `bytes` bytes in a row: where they are, or else packed into `staging`. */
static char *next_packed(struct cursor cursor, char *staging, int64_t bytes)
{
    if (!cursor.layout)
        return cursor_dense_next(&cursor);
    cursor_pack(&cursor, staging, bytes);
    return staging;
}

void cursor_reduce(struct cursor *inout, struct cursor *in, int64_t bytes, reduce_kernel *kernel,
                   int element_bytes)
{
    _Alignas(CACHE_LINE) char staging[2][STAGING_BYTES];
    bool is_staged = inout->layout || in->layout;
    int64_t most = is_staged ? STAGING_BYTES - STAGING_BYTES % element_bytes : bytes;
    for (; bytes > 0; bytes -= most) {
        int64_t part = min64(bytes, most);
        char *right = next_packed(*inout, staging[0], part);
        kernel(right, next_packed(*in, staging[1], part), right, part / element_bytes);
        if (inout->layout)
            cursor_move_scattered(inout, UNPACKING, right, part);
        inout->position += part;
        in->position += part;
    }
}
