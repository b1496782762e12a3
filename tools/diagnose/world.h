/* What can be learned about a world from outside it. */
#pragma once

#include "shm/diagnosis.h"

struct world {
    struct segment *segment;
    int number; /* 0 for the first; spawned worlds count on from 1 */
    int size;
    struct process *processes;
    struct job_diagnosis *diagnosis;
};

struct world world_of(struct segment *segment, int number);

/* Asks the ranks for their stories, and waits for the answers. Ranks that are awake get
 * `milliseconds` to enter a call that waits or polls. */
void worlds_ask(const struct world *worlds, int count, int milliseconds);

/* The rank's answer to the latest question, or NULL. */
const struct story *world_story(const struct world *world, int rank);

/* Makes the ranks record their stacks. They stay stopped in their signal handlers. */
void worlds_gather_stacks(const struct world *worlds, int count);

/* What a rank with no story is doing, such as "has ended". */
const char *world_rank_state(const struct world *world, int rank);

/* Whether the kernel agrees that the rank can do nothing until another one rings its bell. */
bool world_rank_is_stuck(const struct world *world, int rank);
