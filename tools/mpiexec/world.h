/* The worlds that this launcher runs: the one on its command line, and those that ranks spawn. */
#pragma once

#include "shm/base/list.h"
#include "tools/mpiexec/events.h"
#include "tools/mpiexec/plan/plan.h"

#include <sys/types.h>

struct rank {
    struct world *world;
    int number;
    const char *name; /* of its program */
    pid_t pid;        /* 0 once it has ended */
    bool is_debugged;
    bool left_early;   /* left without MPI_Finalize */
    bool is_unwrapped; /* `pid` is known to be the MPI process itself */
    int ticks_absent;  /* since its MPI process ended inside a script that goes on */
};

/* A failure whose reach is yet to be judged. */
struct failure {
    char *cause; /* NULL if there is none */
    int exit_status;
    bool is_fatal; /* to the connected ranks */
    int64_t noted_at;
};

/* What outcome.c knows about a world. */
struct ending {
    struct failure failure;
    const struct rank
        *early_leaver; /* the first to leave without MPI_Finalize, while it is missed */
    int64_t left_at;
    int64_t kill_at; /* 0 unless the world must end ahead of the job */
};

struct world {
    struct list link;
    int number; /* in the order of starting */
    int size;
    uint64_t id;
    struct segment segment;
    struct job *job;
    struct watch listener;       /* its entry in the job directory */
    struct watch segment_server; /* hands out its segment */
    struct ending ending;
    struct words names;
    int running;
    struct rank ranks[];
};

/* The job that the user started: the first world, or the singleton that started this launcher. */
extern uint64_t root_job_id;

/* Creates a world with no rank running yet, and lists it in the job directory, where `on_client`
 * serves it. Returns NULL with a refusal. */
struct world *world_create(const struct application *application, uint64_t parent_id,
                           void (*on_client)(struct watch *listener));

/* Accepts a connection on any of the launcher's sockets. Returns -1 if there is none after all. */
int world_take_client(const struct watch *listener);

/* Call when none of its ranks is running. */
void world_close(struct world *world);

static inline struct process *rank_process(const struct rank *rank)
{
    return &rank->world->job->processes[rank->number];
}

/* Steps through the open worlds, starting from NULL and ending with it. */
struct world *world_after(const struct world *world);

#define FOR_EACH_WORLD(each) for (struct world *each = NULL; ((each) = world_after(each));)

/* Steps through the running ranks of all worlds, starting from NULL and ending with it. */
struct rank *rank_after(const struct rank *rank);

#define FOR_EACH_RANK(rank) for (struct rank *rank = NULL; ((rank) = rank_after(rank));)
