#include "shm/diagnosis.h"

#include <stdio.h>

struct job_diagnosis *diagnosis_of(struct segment *segment)
{
    struct job *job = job_of(segment);
    if (!atomic_load(&job->diagnosis)) {
        size_t bytes =
            sizeof(struct job_diagnosis) + (size_t)job->size * sizeof(struct rank_diagnosis);
        shm_offset none = 0;
        shm_offset block = heap_allocate(segment, bytes);
        if (!atomic_compare_exchange_strong(&job->diagnosis, &none, block))
            heap_free(segment, block, bytes);
    }
    return segment_at(segment, atomic_load(&job->diagnosis));
}

/* The rank's `sleep`, or 0 if the bell has rung since. */
static uint64_t unbroken_sleep(struct segment *segment, int rank)
{
    const struct doorbell *bell = &job_of(segment)->processes[rank].bell;
    if (!(atomic_load(&bell->word) & DOORBELL_ARMED))
        return 0;
    uint64_t sleep = atomic_load(&diagnosis_of(segment)->ranks[rank].sleep);
    bool unrung = sleep >> 32 == (atomic_load(&bell->word) & ~(uint32_t)DOORBELL_WANTS_ROOM);
    return unrung && (uint32_t)sleep > 0 ? sleep : 0;
}

int diagnosis_sleeper_count(struct segment *segment, int rank)
{
    return (int)(uint32_t)unbroken_sleep(segment, rank);
}

uint64_t diagnosis_stillness(struct segment *segment)
{
    struct job_diagnosis *diagnosis = diagnosis_of(segment);
    uint64_t digest = 0;
    for (int rank = 0; rank < job_of(segment)->size; rank++) {
        uint64_t sleep = unbroken_sleep(segment, rank);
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

bool diagnosis_has_choices(struct segment *segment)
{
    for (int rank = 0; rank < job_of(segment)->size; rank++)
        if (choice_of(diagnosis_of(segment), rank))
            return true;
    return false;
}

bool diagnosis_end_choice_round(struct segment *segment, uint32_t round)
{
    struct job *job = job_of(segment);
    struct job_diagnosis *diagnosis = diagnosis_of(segment);
    bool any_choice = false;
    for (int rank = 0; rank < job->size; rank++) {
        uint32_t choice = choice_of(diagnosis, rank);
        if (choice && choice != round + 1)
            return false;
        any_choice |= choice != 0;
    }
    if (!any_choice || !atomic_compare_exchange_strong(&diagnosis->choice_round, &round, round + 1))
        return false;
    for (int rank = 0; rank < job->size; rank++)
        if (choice_of(diagnosis, rank))
            doorbell_wake(&job->processes[rank].bell);
    return true;
}

void diagnosis_admit_timing(struct segment *segment)
{
    if (!atomic_exchange(&diagnosis_of(segment)->chose_by_clock, true))
        fputs("ringmpi: --shuffle had to choose by the clock, so this run may not repeat\n"
              "  A rank polled, used threads or stayed outside MPI while a choice was due.\n",
              stderr);
}
