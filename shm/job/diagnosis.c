#include "shm/job/diagnosis.h"

struct job_diagnosis *diagnosis_of(struct segment *segment)
{
    struct job *job = job_of(segment);
    size_t bytes = diagnosis_bytes(job->size);
    return segment_at(segment, heap_allocate_once(segment, &job->diagnosis, bytes));
}

struct diagnosis_view diagnosis_view_of(struct segment *segment)
{
    struct job *job = job_of(segment);
    return (struct diagnosis_view){job->size, job->processes, diagnosis_of(segment)};
}

uint64_t diagnosis_unbroken_sleep(struct diagnosis_view view, int rank)
{
    const struct doorbell *bell = &view.processes[rank].bell;
    if (!(atomic_load(&bell->word) & DOORBELL_ARMED))
        return 0;
    uint64_t sleep = atomic_load(&view.diagnosis->ranks[rank].sleep);
    bool unrung = sleep >> 32 == (atomic_load(&bell->word) & ~(uint32_t)DOORBELL_WANTS_ROOM);
    return unrung && (uint32_t)sleep > 0 ? sleep : 0;
}

uint64_t diagnosis_stillness(struct diagnosis_view view)
{
    struct job_diagnosis *diagnosis = view.diagnosis;
    uint64_t digest = 0;
    for (int rank = 0; rank < view.size; rank++) {
        uint64_t sleep = diagnosis_unbroken_sleep(view, rank);
        if (!sleep && !atomic_load(&diagnosis->ranks[rank].ended))
            return 0;
        digest = mix64(digest + sleep + 1);
    }
    return digest | 1;
}

static uint64_t bid_of(const struct rank_diagnosis *rank)
{
    return rank->ended ? 0 : rank->bid;
}

uint64_t diagnosis_lowest_bid(struct diagnosis_view view)
{
    uint64_t lowest = 0;
    for (int rank = 0; rank < view.size; rank++) {
        uint64_t bid = bid_of(&view.diagnosis->ranks[rank]);
        if (bid && (!lowest || bid < lowest))
            lowest = bid;
    }
    return lowest;
}

/* Returns whether there were any. */
static bool wake_called_ranks(struct diagnosis_view view)
{
    bool has_any = false;
    for (int rank = 0; rank < view.size; rank++) {
        if (view.diagnosis->ranks[rank].is_called && !view.diagnosis->ranks[rank].ended) {
            has_any = true;
            doorbell_wake(&view.processes[rank].bell);
        }
    }
    return has_any;
}

bool diagnosis_end_round(struct diagnosis_view view)
{
    uint64_t lowest = diagnosis_lowest_bid(view);
    if (wake_called_ranks(view) || !lowest)
        return false;
    view.diagnosis->round_count++;
    /* All are called before any is woken, since the first may wake the others with a message. */
    for (int rank = 0; rank < view.size; rank++)
        if (bid_of(&view.diagnosis->ranks[rank]) == lowest)
            view.diagnosis->ranks[rank].is_called = true;
    wake_called_ranks(view);
    return true;
}

void diagnosis_end_round_if_still(struct diagnosis_view view)
{
    uint64_t used = view.diagnosis->used_stillness;
    uint64_t still = diagnosis_stillness(view);
    if (still && still != used && still == diagnosis_stillness(view) &&
        atomic_compare_exchange_strong(&view.diagnosis->used_stillness, &used, still))
        diagnosis_end_round(view);
}
