/* The reader's side of a board: the steps that copy or reduce straight from what was published. */
#pragma once

#include "dtype/cursor.h"
#include "lib/collective/run.h"

/* Whether the step's peer has published or diverted. A blocking call may wait here. */
bool read_await_peer(struct coll_run *run, const struct step *step);

/* For a read or a fold, whose peers have all come unless the run defers reads. It may leave the
 * flow pending. */
void read_open(struct coll_run *run, struct flow *flow);

/* Takes one more piece. Returns whether the step is over. */
bool read_advance(struct coll_run *run, struct flow *flow);

/* Our block, if it is in the slot and as we expect, or else NULL. */
static ALWAYS_INLINE const char *read_from_slot(const struct coll_run *run, const struct slot *slot,
                                                int peer, int64_t bytes)
{
    struct board *board = run->board;
    board->members[peer].finished = run->number - slot->unfinished;
    if (slot->layout > SLOT_BLOCKS || slot->signature != run->signature || slot->bytes != bytes ||
        slot->reduced_bytes != run->reduced_bytes || !(slot->readers & reader_bit(board->rank)))
        return NULL;
    return slot->layout == SLOT_BLOCKS ? slot->data + board->rank * bytes : slot->data;
}

/* These two return false if the step must wait for a peer. */
static ALWAYS_INLINE bool read_start(struct coll_run *run, struct flow *flow)
{
    const struct step *step = &flow->step;
    const struct slot *slot = &board_slots(run->board, run->number, step->round)[step->peer];
    if (!slot_holds(slot, run->number) && !run->defers_reads && !read_await_peer(run, step))
        return false;
    const char *block = slot_holds(slot, run->number) && flow_limit(flow) == ALL_BYTES
                            ? read_from_slot(run, slot, step->peer, flow->bytes)
                            : NULL;
    if (!block)
        read_open(run, flow);
    else if (flow->bytes > 0)
        buffer_unpack(run_buffer(run, step->target), block);
    return true;
}

static ALWAYS_INLINE bool fold_start(struct coll_run *run, struct flow *flow)
{
    const struct slot *slots = board_slots(run->board, run->number, flow->step.round);
    const char **operands = run->folding.operands;
    int count = flow->step.span - 1;
    bool is_in_slots = flow_limit(flow) == ALL_BYTES;
    for (int i = 0; i < count; i++) {
        const struct step *step = &flow[1 + i].step;
        if (step->peer == OWN_OPERAND) {
            operands[i] = buffer_start(run_buffer(run, flow->step.source));
            continue;
        }
        const struct slot *slot = &slots[step->peer];
        if (!slot_holds(slot, run->number) && !read_await_peer(run, step))
            return false;
        operands[i] = slot_holds(slot, run->number)
                          ? read_from_slot(run, slot, step->peer, flow->bytes)
                          : NULL;
        is_in_slots &= operands[i] != NULL;
    }
    flow->passed = ALL_BYTES;
    if (is_in_slots)
        fold(&run->folding, count, buffer_start(run_buffer(run, flow->step.target)),
             flow->unit_count);
    else
        read_open(run, flow);
    return true;
}
