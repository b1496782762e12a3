/* Where every collective starts, whatever its form, and is given to an algorithm.
 *
 * Whether a communicator has a board depends on its history. Whom a rank waits for must not, so a
 * call that would run on the board and has none gets a schedule that waits for the same ranks. */
#pragma once

#include "lib/collective/brief.h"
#include "lib/collective/selection.h"

/* The calls of one form. The standard asks for one order of all collectives, but other MPIs order
 * each form by itself, and programs have come to rely on that. */
struct sequence {
    uint64_t schedule_count; /* started so far, which gives each its tag */
    struct board *board;     /* never for persistent calls, which may be started in any order */
    uint64_t counting_since; /* a `schedule_count` */
};

/* What a communicator remembers between collectives. */
struct coll_cache {
    struct sequence sequences[FORM_COUNT];
    struct selection selection;
    struct policy *hinted_policy; /* if not NULL, what `selection` points to; see hints.h */
    uint32_t hinted_kinds;        /* a bit for each */
    bool suits_board;
};

/* Makes it on first use. */
struct coll_cache *coll_cache_of(struct comm *comm);

/* Call after a change to the communicator's policy. */
void coll_cache_follow_policy(struct comm *comm);

static inline bool comm_suits_board(const struct comm *comm)
{
    return comm->size > 1 && comm->size <= COLL_BOARD_MAX_RANKS && !comm_is_inter(comm) &&
           !comm_spans_jobs(comm);
}

/* Runs, starts or prepares it, according to the form. Nothing that `collective` points to need
 * outlive the call, except for the user's buffers. */
int collective_launch(const struct collective *collective, struct form form);

/* The same with a fast path, for a caller in which `kind` is a constant. */
static ALWAYS_INLINE int collective_launch_as(enum coll_kind kind,
                                              const struct collective *collective, struct form form)
{
    const struct coll_cache *cache = collective->comm->coll_cache;
    struct board *board = cache ? cache->sequences[form_index(form)].board : NULL;
    int64_t bytes = brief_posted_bytes(&collective->args, kind);
    if (board && board->brief_kinds >> kind & 1 &&
        (kind == COLL_BARRIER || (bytes > 0 && bytes <= NOTICE_DATA_BYTES)) &&
        brief_can_start(board, collective, kind))
        return brief_launch(board, collective, kind, 0, form.request);
    return collective_launch(collective, form);
}
