/* Reduces operands that are all in memory, in the fixed order of coll/order.h. */
#pragma once

#include "dtype/reduce.h"

/* A kernel whose elements have a power of two of bytes. */
struct folder {
    reduce_kernel *kernel;
    int element_bytes;
};

static inline int64_t folder_count_in(struct folder folder, int64_t bytes)
{
    return bytes >> __builtin_ctz((unsigned)folder.element_bytes);
}

void fold_many(struct folder folder, const char *const *operands, int count, char *target,
               int64_t bytes);

/* There are from 2 to COLL_BOARD_MAX_RANKS operands, one of which may be `target`. */
static inline void fold_operands(struct folder folder, const char *const *operands, int count,
                                 char *target, int64_t bytes)
{
    if (count == 2)
        folder.kernel(target, operands[0], operands[1], folder_count_in(folder, bytes));
    else
        fold_many(folder, operands, count, target, bytes);
}
