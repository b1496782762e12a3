#include "shm/handover.h"

#include <stdatomic.h>

enum {
    /* The least of these counts, so that one interrupt or page fault changes nothing. */
    SAMPLES_PER_KIND = 3,
    /* Trials follow each other closely after a change of mind, and then ever more rarely. */
    SHORTEST_INTERVAL = 32,
    LONGEST_INTERVAL = 2048,
    /* About this much streams in the time that the first line takes to reach memory. */
    BYTES_IN_MEMORY_LATENCY = 8 * KIB,
};

/* The writer's clock does not see that streaming sends the reader to memory too. That doubles the
 * time of a long copy. A short one mostly waits for the first line, which any reader has to. */
static int64_t with_reader(int64_t cost, int64_t bytes)
{
    return cost + cost * bytes / (bytes + BYTES_IN_MEMORY_LATENCY);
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
    bool is_news = (best == STORE_STREAMING) != (handover->choice == STORE_STREAMING);
    int64_t interval = is_news ? 0 : min64(2 * (int64_t)handover->interval, LONGEST_INTERVAL);
    handover->interval = (int32_t)max64(interval, SHORTEST_INTERVAL);
    handover->copies_left = handover->interval;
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

/* In nanoseconds for a MiB. The fences make the clock wait for this copy's stores and no others. */
static int64_t time_copy(copy_kernel *kernel, void *to, const void *from, size_t bytes)
{
    atomic_thread_fence(memory_order_seq_cst);
    int64_t start = clock_nanoseconds();
    kernel(to, from, bytes);
    atomic_thread_fence(memory_order_seq_cst);
    return (clock_nanoseconds() - start) * MIB / (int64_t)bytes;
}

void hand_over_on_trial(struct handover *handover, void *restrict to, const void *restrict from,
                        size_t bytes)
{
    copy_kernel *candidate = copy_kernel_here(handover_candidate(handover));
    handover_note_cost(handover, time_copy(candidate, to, from, bytes), (int64_t)bytes);
    handover->kernel = copy_kernel_here(handover->choice);
}
