/* The writer's side of a board. Each function takes the first step of a publication.
 *
 * Short blocks go in the slot. Others stream through the staging area, unless they lie in the
 * segment already and can be lent. With no room for either, they go as messages. */
#pragma once

#include "dtype/cursor.h"
#include "lib/collective/run.h"

/* Settles what is the same in every call. */
void publication_plan(const struct coll_run *run, struct flow *first);

/* Returns false if it must wait for the step that it lags behind. It may leave the flow pending. */
bool publication_open(struct coll_run *run, struct flow *first);

/* Writes one more piece of each block. Returns whether the publication is over. */
bool publication_advance(struct coll_run *run, struct flow *first);

static inline struct slot *publication_slot(const struct coll_run *run, const struct flow *first)
{
    return &board_slots(run->board, run->number, first->step.round)[run->board->rank];
}

void publication_wake_sleepers(const struct coll_run *run, const struct flow *first);

static inline void publication_wake_readers(const struct coll_run *run, const struct flow *first)
{
    doorbell_waker_fence();
    for (const struct flow *each = first; each < first + first->step.span; each++) {
        const struct doorbell *bell = run->board->members[each->step.peer].bell;
        if (unlikely(doorbell_has(bell, DOORBELL_ARMED | DOORBELL_WANTS_FENCES))) {
            publication_wake_sleepers(run, first);
            return;
        }
    }
}

static inline void publication_announce(const struct coll_run *run, const struct flow *first,
                                        struct slot *slot, enum slot_layout layout)
{
    INVARIANT(atomic_load(&slot->number) <= run->board->finished_by_all);
    slot->signature = run->signature;
    slot->layout = (uint8_t)layout;
    slot->unfinished = (uint8_t)(run->number - run->board->finished);
    slot->readers = first->readers;
    slot->reduced_bytes = run->reduced_bytes;
    slot_publish(slot, run->number);
    publication_wake_readers(run, first);
}

static ALWAYS_INLINE void publication_fill_slot(const struct coll_run *run, struct flow *first)
{
    struct slot *slot = publication_slot(run, first);
    bool is_one_block = first->step.is_one_block;
    if (!is_one_block)
        for (const struct flow *each = first; each < first + first->step.span; each++)
            buffer_pack(slot->data + each->step.peer * first->bytes,
                        run_buffer(run, each->step.source));
    else if (first->bytes > 0)
        buffer_pack(slot->data, run_buffer(run, first->step.source));
    slot->bytes = first->bytes;
    publication_announce(run, first, slot, is_one_block ? SLOT_ONE_BLOCK : SLOT_BLOCKS);
    first->passed = ALL_BYTES;
}

/* As publication_open(), with the commonest case inline. */
static ALWAYS_INLINE bool publication_start(struct coll_run *run, struct flow *first)
{
    if (!first->fits_slot || first->step.lag ||
        !board_has_free_slot(run->board, run->number, first->step.round))
        return publication_open(run, first);
    publication_fill_slot(run, first);
    return true;
}
