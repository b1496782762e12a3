/* Reduces operands that are all in memory, in the fixed order of coll/order.h. */
#pragma once

#include "lib/collective/reducer.h"

void fold_many(const struct reducer *reducer, const char *const *operands, int count, char *target,
               int64_t bytes);

/* There are from 2 to COLL_BOARD_MAX_RANKS operands, one of which may be `target`. The reducer
 * must take pieces. */
static inline void fold_operands(const struct reducer *reducer, const char *const *operands,
                                 int count, char *target, int64_t bytes)
{
    if (count == 2)
        reducer->kernel(target, operands[0], operands[1], reducer_count_in(reducer, bytes));
    else
        fold_many(reducer, operands, count, target, bytes);
}
