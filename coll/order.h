/* The one order in which reductions combine: split the ranks at the largest power of two below
 * their number, lower ranks on the left, and recurse. */
#pragma once

#include "coll/schedule.h"

/* How many of `count` operands, at least two, are on the left. */
static inline int order_left_count(int count)
{
    return 1 << floor_log2((uint64_t)count - 1);
}

/* Reduces one message from each partner into `target`, with `mine` in this rank's place if it is
 * among them. It waits for no send. Unless it is one STEP_FOLD, it needs scratch for log2 P
 * operands. */
void order_fold(struct schedule *schedule, const struct coll_args *args, struct buffer target,
                struct buffer mine);
