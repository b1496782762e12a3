/* Copies into shared memory that another core has read, and is to read again.
 *
 * The best kind of store differs by up to seven times, with the CPU and with whether the two cores
 * share a cache. Neither the CPU's name nor the kernel's topology tells: ranks move, and so do a
 * virtual machine's cores. So a trial times each kind on a few of the real copies. Between trials,
 * probes time how fast lines come back from the reader, and call for a trial when that changes. */
#pragma once

#include "shm/base/base.h"
#include "shm/copy.h"

enum { SHORTEST_HANDOVER = 2 * KIB };

/* What was learnt about one buffer that is written over and over. All zeros is a valid start.
 * One thread may use it at a time. */
struct handover {
    copy_kernel *kernel;                 /* of `choice` */
    int32_t copies_left;                 /* before the next probe or sample */
    int32_t probes_left;                 /* before the next trial */
    int64_t probe_level, level_at_trial; /* a moving average */
    uint64_t trial_count;
    enum store_kind choice;
    int32_t samples;                 /* taken in this trial */
    int64_t costs[STORE_KIND_COUNT]; /* the least of each kind in this trial */
};

/* The kind that the trial wants timed next. */
enum store_kind handover_candidate(const struct handover *handover);

/* Takes the writer's cost per byte for a copy of that kind. The trial's last sample sets `choice`
 * and `copies_left`. */
void handover_note_cost(struct handover *handover, int64_t cost, int64_t bytes);

void handover_note_probe(struct handover *handover, int64_t cost);

void hand_over_on_trial(struct handover *handover, void *restrict to, const void *restrict from,
                        size_t bytes);

/* Whether the caller may write the next copy with stores of its own, which then counts as made.
 * It may not while timing is due or streaming wins. */
static inline bool handover_allows_own_stores(struct handover *handover)
{
    if (handover->copies_left == 0 || handover->choice == STORE_STREAMING)
        return false;
    handover->copies_left--;
    return true;
}

static inline void hand_over(struct handover *handover, void *restrict to,
                             const void *restrict from, size_t bytes)
{
    if (bytes < SHORTEST_HANDOVER) {
        copy_bytes(to, from, bytes);
    } else if (likely(handover->copies_left > 0)) {
        handover->copies_left--;
        handover->kernel(to, from, bytes);
    } else {
        hand_over_on_trial(handover, to, from, bytes);
    }
}
