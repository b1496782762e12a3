/* Makes a run: builds the schedule, and settles all that is the same from one call to the next. */
#pragma once

#include "lib/collective/run.h"
#include "lib/collective/selection.h"

/* Returns NULL, with an error noted, if there is no memory for scratch. */
struct coll_run *plan_run(const struct collective *collective, const struct algorithm *algorithm,
                          const struct selection *selection, bool has_board);
void plan_discard(struct coll_run *run);

/* Room for one side's blocks in a v or w form, until the next call. Planning overwrites it. */
struct buffer *block_list(enum origin side, int count);

static inline int blocks_count(const struct coll_args *args, const struct blocks *blocks)
{
    const struct neighborhood *neighborhood = args->neighborhood;
    if (neighborhood)
        return (blocks == &args->send ? neighborhood->destinations : neighborhood->sources).count;
    bool splits_own_group = args->kind == COLL_REDUCE_SCATTER;
    return splits_own_group ? args->size : coll_partner_count(args);
}

/* Where a side's buffers are measured from. */
static inline uintptr_t blocks_origin(const struct blocks *blocks)
{
    return (uintptr_t)blocks->first.base;
}

static inline uintptr_t made_up_origin(enum origin origin)
{
    return (2 * (uintptr_t)origin + 1) << (ORIGIN_SHIFT - 1);
}
