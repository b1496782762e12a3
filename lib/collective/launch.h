/* Where every collective starts, whatever its form, and is given to an algorithm. */
#pragma once

#include "lib/collective/brief.h"
#include "lib/collective/selection.h"

/* What a communicator remembers between collectives. It is the same on all ranks. */
struct coll_cache {
    struct board *board;
    struct selection selection;
    bool may_get_board;
    uint32_t counting_since; /* a value of the communicator's `collective_count` */
    uint32_t extra_calls;
};

/* Runs, starts or prepares it, according to the form. Nothing that `collective` points to need
 * outlive the call, except for the user's buffers. */
int collective_launch(const struct collective *collective, struct form form);

/* The same with a fast path, for a caller in which `kind` is a constant. */
static ALWAYS_INLINE int collective_launch_as(enum coll_kind kind,
                                              const struct collective *collective, struct form form)
{
    const struct coll_cache *cache = collective->comm->coll_cache;
    if (cache && cache->board && !form.is_persistent &&
        brief_applies(cache->board, collective, kind))
        return brief_launch(cache->board, collective, kind, form.request);
    return collective_launch(collective, form);
}
