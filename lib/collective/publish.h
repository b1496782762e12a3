/* The writer's side of a board. Each function takes the first step of a publication.
 *
 * Short blocks go in the slot. Others stream through the staging area, unless they lie in the
 * segment already and can be lent. With no room for either, they go as messages. */
#pragma once

#include "lib/collective/run.h"

/* Settles what is the same in every call. */
void publication_plan(const struct coll_run *run, struct flow *first);

/* Returns false if it must wait for the step that it lags behind. It may leave the flow pending. */
bool publication_open(struct coll_run *run, struct flow *first);

/* Writes one more piece of each block. Returns whether the publication is over. */
bool publication_advance(struct coll_run *run, struct flow *first);

void publication_wake_sleepers(const struct coll_run *run, const struct flow *first);

static inline struct slot *publication_slot(const struct coll_run *run, const struct flow *first)
{
    return &board_slots(run->board, run->number, first->step.round)[run->board->rank];
}

static ALWAYS_INLINE void publication_announce(const struct coll_run *run, const struct flow *first,
                                               struct slot *slot)
{
    const struct board *board = run->board;
    INVARIANT(atomic_load(&slot->number) <= board->finished_by_all);
    slot->heading = first->heading;
    slot_publish(slot, run->number);
    doorbell_waker_fence();
    for (int i = 0; i < first->step.span; i++) {
        const struct doorbell *bell = board->members[first[i].step.peer].bell;
        if (unlikely(doorbell_has(bell, DOORBELL_ARMED | DOORBELL_WANTS_FENCES))) {
            publication_wake_sleepers(run, first);
            return;
        }
    }
}

void publication_pack(const struct coll_run *run, const struct flow *first, char *data);

static ALWAYS_INLINE void publication_fill_slot(const struct coll_run *run, struct flow *first)
{
    struct slot *slot = publication_slot(run, first);
    if (likely(first->start && first->step.is_one_block))
        copy_bytes(slot->data, run_address(run, first->start), (size_t)first->bytes);
    else
        publication_pack(run, first, slot->data);
    publication_announce(run, first, slot);
    first->passed = ALL_BYTES;
}

static inline bool publication_fits_slot(const struct flow *first)
{
    return first->heading.slot_bytes <= SLOT_DATA_BYTES;
}

/* As publication_open(), with the commonest case inline. */
static ALWAYS_INLINE bool publication_start(struct coll_run *run, struct flow *first)
{
    if (unlikely(!publication_fits_slot(first) || first->step.lag ||
                 !board_has_free_slot(run->board, run->number, first->step.round)))
        return publication_open(run, first);
    publication_fill_slot(run, first);
    return true;
}
