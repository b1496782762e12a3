#include "shm/job/diagnosis.h"

struct job_diagnosis *diagnosis_of(struct segment *segment)
{
    struct job *job = job_of(segment);
    if (!atomic_load(&job->diagnosis)) {
        size_t bytes = diagnosis_bytes(job->size);
        shm_offset none = 0;
        shm_offset block = heap_allocate(segment, bytes);
        if (!atomic_compare_exchange_strong(&job->diagnosis, &none, block))
            heap_free(segment, block, bytes);
    }
    return segment_at(segment, atomic_load(&job->diagnosis));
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

static uint32_t choice_of(struct job_diagnosis *diagnosis, int rank)
{
    return diagnosis->ranks[rank].ended ? 0 : diagnosis->ranks[rank].choice;
}

bool diagnosis_has_choices(struct diagnosis_view view)
{
    for (int rank = 0; rank < view.size; rank++)
        if (choice_of(view.diagnosis, rank))
            return true;
    return false;
}

bool diagnosis_end_choice_round(struct diagnosis_view view, uint32_t round)
{
    struct job_diagnosis *diagnosis = view.diagnosis;
    bool any_choice = false;
    for (int rank = 0; rank < view.size; rank++) {
        uint32_t choice = choice_of(diagnosis, rank);
        if (choice && choice != round + 1)
            return false;
        any_choice |= choice != 0;
    }
    if (!any_choice || !atomic_compare_exchange_strong(&diagnosis->choice_round, &round, round + 1))
        return false;
    for (int rank = 0; rank < view.size; rank++)
        if (choice_of(diagnosis, rank))
            doorbell_wake(&view.processes[rank].bell);
    return true;
}
