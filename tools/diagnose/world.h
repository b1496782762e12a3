/* What can be learned about a world from outside it.
 *
 * A rank with a stray pointer can write anything in the segment. So sizes and addresses are kept in
 * private memory, and whatever has a count or a text is copied out and checked before it is used.
 */
#pragma once

#include "shm/job/diagnosis.h"
#include "tools/symbols/stack.h"

/* A rank's record of its sleep at the latest look, and at how many before that it was the same. */
struct seen_sleep {
    uint64_t record;
    int looks;
};

struct world {
    struct segment *segment;
    int number; /* 0 for the first; spawned worlds count on from 1 */
    int size;
    uint64_t id;
    struct process *processes;
    struct job_diagnosis *diagnosis;
    struct activity **activities; /* copies, once the ranks were asked */
    bool shows_every_stack;       /* once they were gathered */
    struct seen_sleep sleeps[JOB_MAX_RANKS];
};

/* For a world whose ranks have not started. */
struct world world_of(struct segment *segment, int number);

/* For one that is running. Returns false if its job table makes no sense. */
bool world_open(struct world *world, struct segment *segment);

static inline struct diagnosis_view world_view(const struct world *world)
{
    return (struct diagnosis_view){world->size, world->processes, world->diagnosis};
}

/* Asks the ranks for their activities, and waits for the answers. Ranks that are awake get
 * `milliseconds` to enter a call that waits or polls. */
void worlds_ask(struct world *worlds, int count, int milliseconds);
void world_forget_activities(struct world *world);

/* The rank's answer to the latest question, or NULL, as for any number that is no rank. */
const struct activity *world_activity(const struct world *world, int rank);

/* The stack of a site that an activity names. It is empty if there is no such site. */
const struct stack *world_stack_at(const struct world *world, shm_offset site);

/* Makes the ranks with no activity record their stacks. They stay in their signal handlers. */
void worlds_gather_stacks(struct world *worlds, int count);

/* Copies the site at which that interrupted the rank, or returns false. */
bool world_interruption(const struct world *world, int rank, struct site *site);

/* What a rank with no activity is doing, such as "has ended". */
const char *world_rank_state(const struct world *world, int rank);

/* Whether its process is there, between MPI_Init and MPI_Finalize. */
bool world_rank_runs_mpi(const struct world *world, int rank);
