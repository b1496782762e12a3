/* Where every collective starts, whatever its form, and is given to an algorithm.
 *
 * Whether a communicator has a board depends on its history. Whom a rank waits for must not, so a
 * call that would run on the board and has none gets a schedule that waits for the same ranks. */
#pragma once

#include "lib/collective/cache.h"
#include "lib/collective/execution.h"
#include "lib/collective/selection.h"
#include "shm/settings/settings.h"

/* The calls of one form. The standard asks for one order of all collectives, but other MPIs order
 * each form by itself, and programs have come to rely on that. */
struct sequence {
    uint64_t count;      /* started so far, which gives each its tag */
    struct board *board; /* persistent calls start in any order, so each has its own instead */
    bool was_refused;    /* a board, for lack of memory */
};

/* What a communicator remembers between collectives. */
struct coll_cache {
    struct sequence sequences[FORM_COUNT];
    uint64_t shape; /* equal among communicators that get the same schedules */
    struct selection selection;
    struct policy *hinted_policy; /* if not NULL, what `selection` points to; see hints.h */
    uint32_t hinted_kinds;        /* a bit for each */
};

/* Makes it on first use. */
struct coll_cache *coll_cache_of(struct comm *comm);

/* When the communicator is destroyed. It never waits or communicates. */
void comm_free_coll_cache(struct comm *comm);

static inline bool comm_suits_board(const struct comm *comm)
{
    return comm->size > 1 && comm->size <= COLL_BOARD_MAX_RANKS && !comm_is_inter(comm) &&
           !comm_spans_jobs(comm) && !setting_has_network();
}

/* Runs, starts or prepares it, according to the form. Nothing that `collective` points to need
 * outlive the call, except for the user's buffers. */
int collective_launch(const struct collective *collective, struct form form);

static ALWAYS_INLINE int launch_run(struct coll_run *run, const struct collective *collective,
                                    struct form form, struct board *board, uint64_t count)
{
    cache_bind(run, collective);
    run->board = run->schedule.is_on_board ? board : NULL;
    run->form = form_index(form);
    run->turn = count;
    if (form.request) {
        *form.request = execution_request(run);
        return MPI_SUCCESS;
    }
    int error = execution_block(run);
    cache_release(run);
    return error;
}

/* The same, inlined into the commonest calls for when they have a board and a cached schedule. */
static ALWAYS_INLINE int collective_launch_inline(const struct collective *collective,
                                                  struct form form)
{
    const struct coll_args *args = &collective->args;
    struct coll_cache *cache = collective->comm->coll_cache;
    struct sequence *sequence = cache ? &cache->sequences[form_index(form)] : NULL;
    if (likely(!form.is_persistent && sequence && sequence->board && !cache_needs_details(args) &&
               (args->bytes > 0 || args->kind == COLL_BARRIER))) {
        struct coll_run *run = cache_take(cache_key(collective, cache->shape, true));
        if (likely(run))
            return launch_run(run, collective, form, sequence->board, ++sequence->count);
    }
    /* With its address not taken, the original can live in registers. */
    struct collective copy = *collective;
    return collective_launch(&copy, form);
}
