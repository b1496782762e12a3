/* The worlds that this launcher runs: the one on its command line, and those that ranks spawn. */
#pragma once

#include "shm/list.h"
#include "tools/mpiexec/events.h"
#include "tools/mpiexec/recipe.h"

#include <sys/types.h>

struct rank {
    struct world *world;
    int number;
    const char *name; /* of its program */
    pid_t pid;        /* 0 once it has ended */
    bool is_debugged;
    bool deserted;    /* left without MPI_Finalize */
    int ticks_absent; /* since its MPI process ended inside a script that goes on */
};

struct world {
    struct list link;
    int number; /* in the order of starting */
    struct segment segment;
    struct job *job;
    struct watch listener; /* its entry in the job directory */
    struct words names;
    int running;
    bool shows_its_mpi; /* so rank 0 is known to load RingMPI */
    struct rank ranks[];
};

extern struct list worlds;

/* Starts the plan's own lineup, or with `origin` a spawned one. Returns NULL with a refusal, and
 * then leaves no rank running. */
struct world *world_start(const struct plan *plan, const struct lineup *lineup,
                          const struct origin *origin);

/* Call when none of its ranks is running. */
void world_close(struct world *world);

static inline struct process *rank_process(const struct rank *rank)
{
    return &rank->world->job->processes[rank->number];
}

/* Steps through the running ranks of all worlds, starting from NULL and ending with it. */
struct rank *rank_after(const struct rank *rank);

#define FOR_EACH_RANK(rank) for (struct rank *rank = NULL; ((rank) = rank_after(rank));)
