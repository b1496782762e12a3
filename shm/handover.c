#include "shm/handover.h"

#include <stdatomic.h>

enum {
    /* The least of these counts, so that one interrupt or page fault changes nothing. */
    SAMPLES_PER_KIND = 3,
    COPIES_PER_PROBE = 32,
    PROBES_PER_TRIAL = 64,
    PROBES_AVERAGED = 4,
    /* About this much streams in the time that the first line takes to reach memory. */
    BYTES_IN_MEMORY_LATENCY = 16 * KIB,
};

/* The writer's clock does not see that streaming sends the reader to memory too. That triples the
 * cost of a long copy. A short one mostly waits for the first line, which any reader has to. */
static int64_t with_reader(int64_t cost, int64_t bytes)
{
    return cost + 2 * cost * bytes / (bytes + BYTES_IN_MEMORY_LATENCY);
}

enum store_kind handover_candidate(const struct handover *handover)
{
    return (enum store_kind)(handover->samples / SAMPLES_PER_KIND);
}

static void end_trial(struct handover *handover)
{
    enum store_kind best = STORE_VECTOR;
    for (enum store_kind kind = best + 1; kind < STORE_KIND_COUNT; kind++)
        if (handover->costs[kind] < handover->costs[best])
            best = kind;
    handover->copies_left = COPIES_PER_PROBE;
    handover->probes_left = PROBES_PER_TRIAL;
    handover->level_at_trial = handover->probe_level;
    handover->choice = best;
    handover->samples = 0;
    handover->trial_count++;
}

void handover_note_cost(struct handover *handover, int64_t cost, int64_t bytes)
{
    if (handover_candidate(handover) == STORE_STREAMING)
        cost = with_reader(cost, bytes);
    int64_t *least = &handover->costs[handover_candidate(handover)];
    if (handover->samples % SAMPLES_PER_KIND == 0 || cost < *least)
        *least = cost;
    if (++handover->samples == SAMPLES_PER_KIND * STORE_KIND_COUNT)
        end_trial(handover);
}

void handover_note_probe(struct handover *handover, int64_t cost)
{
    int64_t level = handover->probe_level ? handover->probe_level : cost;
    /* The limit keeps one interrupt from looking like a change. */
    level += (min64(cost, PROBES_AVERAGED * level) - level) / PROBES_AVERAGED;
    bool has_changed = level > 2 * handover->level_at_trial || 2 * level < handover->level_at_trial;
    handover->probe_level = level;
    handover->probes_left = has_changed ? 0 : handover->probes_left - 1;
    handover->copies_left = has_changed ? 0 : COPIES_PER_PROBE;
}

/* The fence makes the clock wait for all stores so far. */
static int64_t clock_after_stores(void)
{
    atomic_thread_fence(memory_order_seq_cst);
    return clock_nanoseconds();
}

void hand_over_on_trial(struct handover *handover, void *restrict to, const void *restrict from,
                        size_t bytes)
{
    if (handover->probes_left > 0) {
        int64_t start = clock_after_stores();
        for (int line = 0; line < SHORTEST_HANDOVER; line += CACHE_LINE)
            ((volatile char *)to)[line] = 0;
        handover_note_probe(handover, clock_after_stores() - start);
        handover->kernel(to, from, bytes);
        return;
    }
    copy_kernel *candidate = copy_kernel_here(handover_candidate(handover));
    int64_t start = clock_after_stores();
    candidate(to, from, bytes);
    handover_note_cost(handover, (clock_after_stores() - start) * MIB / (int64_t)bytes,
                       (int64_t)bytes);
    handover->kernel = copy_kernel_here(handover->choice);
}
