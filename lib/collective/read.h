/* The reader's side of a board: the steps that copy or reduce straight from what was published. */
#pragma once

#include "lib/collective/run.h"

/* Whether the step's peer has published or diverted. A blocking call may wait here. */
bool read_await_peer(struct coll_run *run, const struct step *step);

/* For a read or a fold, whose peers have all come unless the run defers reads. It may leave the
 * flow pending. Returns the flow to start next. */
struct flow *read_open(struct coll_run *run, struct flow *flow);

/* Takes one more piece. Returns whether the step is over. */
bool read_advance(struct coll_run *run, struct flow *flow);

static ALWAYS_INLINE bool heading_suits(const struct heading *found, const struct heading *expected)
{
    return found->signature == expected->signature &&
           found->reduced_bytes == expected->reduced_bytes && found->readers & expected->readers;
}

/* Our block, if it is in the slot and as we expect, or else NULL. */
static ALWAYS_INLINE const char *read_from_slot(const struct flow *flow, const struct slot *slot)
{
    const struct heading *found = &slot->heading;
    if (unlikely(found->slot_bytes != flow->heading.slot_bytes ||
                 !heading_suits(found, &flow->heading)))
        return NULL;
    return slot->data + flow->place * found->stride;
}

/* These two return the flow to start next, which is the same one if it must wait for a peer. */
static ALWAYS_INLINE struct flow *read_start(struct coll_run *run, struct flow *flow)
{
    const struct step *step = &flow->step;
    const struct slot *slot = &board_slots(run->board, run->number, step->round)[step->peer];
    if (!slot_holds(slot, run->number)) {
        if (!run->defers_reads && !read_await_peer(run, step))
            return flow;
        if (!slot_holds(slot, run->number))
            return read_open(run, flow);
    }
    const char *block = read_from_slot(flow, slot);
    if (unlikely(!block || !flow->start || *flow->limit != ALL_BYTES))
        return read_open(run, flow);
    copy_bytes(run_address(run, flow->start), block, (size_t)flow->bytes);
    return flow->following;
}

static ALWAYS_INLINE struct flow *fold_start(struct coll_run *run, struct flow *flow)
{
    const struct slot *slots = board_slots(run->board, run->number, flow->step.round);
    const char **operand = run->folding.operands;
    bool is_in_slots = *flow->limit == ALL_BYTES;
    for (const struct flow *each = flow + 1; each < flow + flow->step.span; each++, operand++) {
        if (each->step.peer == OWN_OPERAND) {
            *operand = run_address(run, each->start);
            continue;
        }
        const struct slot *slot = &slots[each->step.peer];
        bool is_there = slot_holds(slot, run->number);
        if (!is_there && !read_await_peer(run, &each->step))
            return flow;
        is_there = is_there || slot_holds(slot, run->number);
        *operand = is_there ? read_from_slot(each, slot) : NULL;
        if (unlikely(!*operand))
            is_in_slots = false;
    }
    if (unlikely(!is_in_slots))
        return read_open(run, flow);
    fold(&run->folding, flow->step.span - 1, run_address(run, flow->start), flow->unit_count);
    flow->passed = ALL_BYTES;
    return flow->following;
}
