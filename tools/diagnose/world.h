/* What can be learned about a world from outside it.
 *
 * A rank with a stray pointer can write anything in the segment. So sizes and addresses are kept in
 * private memory, and whatever has a count or a text is copied out and checked before it is used.
 */
#pragma once

#include "shm/diagnosis.h"

struct world {
    struct segment *segment;
    int number; /* 0 for the first; spawned worlds count on from 1 */
    int size;
    uint64_t id;
    struct process *processes;
    struct job_diagnosis *diagnosis;
    struct story **stories; /* copies, once the ranks were asked */
};

/* For a world whose ranks have not started. */
struct world world_of(struct segment *segment, int number);

/* For one that is running. Returns false if its job table makes no sense. */
bool world_open(struct world *world, struct segment *segment);

static inline struct diagnosis_view world_view(const struct world *world)
{
    return (struct diagnosis_view){world->size, world->processes, world->diagnosis};
}

/* Asks the ranks for their stories, and waits for the answers. Ranks that are awake get
 * `milliseconds` to enter a call that waits or polls. */
void worlds_ask(struct world *worlds, int count, int milliseconds);
void world_forget_stories(struct world *world);

/* The rank's answer to the latest question, or NULL, as for any number that is no rank. */
const struct story *world_story(const struct world *world, int rank);

/* Makes the ranks record their stacks. They stay stopped in their signal handlers. */
void worlds_gather_stacks(const struct world *worlds, int count);

/* Copies the lines of the stack that the rank has recorded, or returns false. */
bool world_stack(const struct world *world, int rank, char stack[STACK_TEXT_BYTES]);

/* What a rank with no story is doing, such as "has ended". */
const char *world_rank_state(const struct world *world, int rank);

/* Whether the kernel agrees that the rank can do nothing until another one rings its bell. */
bool world_rank_is_stuck(const struct world *world, int rank);
