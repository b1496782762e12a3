#include "tools/diagnose/world.h"

#include "shm/job/slot.h"
#include "tools/diagnose/proc.h"
#include "tools/diagnose/untrusted.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    POLL_MICROSECONDS = 2000,
    /* A rank that is sure to answer may still need long to get a CPU. */
    SURE_ANSWER_MILLISECONDS = 10000,
};

struct world world_of(struct segment *segment, int number)
{
    struct job *job = job_of(segment);
    return (struct world){segment, number,         job->size,
                          job->id, job->processes, .diagnosis = diagnosis_of(segment)};
}

bool world_open(struct world *world, struct segment *segment)
{
    struct job *job = job_of(segment);
    int size = untrusted_job_size(segment);
    struct job_diagnosis *diagnosis =
        untrusted_block(segment, atomic_load(&job->diagnosis), diagnosis_bytes(size));
    *world = (struct world){segment, 0, size, job->id, job->processes, .diagnosis = diagnosis};
    return size > 0 && diagnosis;
}

static bool is_gone(const struct world *world, int rank)
{
    return slot_holder(world->segment, rank) == SLOT_VACANT;
}

static bool is_stopped(const struct world *world, int rank)
{
    return process_is_stopped(slot_holder(world->segment, rank));
}

bool world_rank_runs_mpi(const struct world *world, int rank)
{
    return world->processes[rank].state == PROCESS_RUNNING && !is_gone(world, rank);
}

static bool can_answer(const struct world *world, int rank)
{
    return world_rank_runs_mpi(world, rank) && !is_stopped(world, rank);
}

/* How many calls the rank has told of in answer to the latest question. */
static int calls_told(const struct world *world, int rank)
{
    const struct rank_diagnosis *diagnosis = &world->diagnosis->ranks[rank];
    bool is_current = diagnosis->answered == world->diagnosis->question;
    return is_current ? (int)min64(max64(diagnosis->activity.call_count, 0), ACTIVITY_CALLS) : 0;
}

const struct activity *world_activity(const struct world *world, int rank)
{
    return world->activities && rank >= 0 && rank < world->size ? world->activities[rank] : NULL;
}

void world_forget_activities(struct world *world)
{
    for (int rank = 0; world->activities && rank < world->size; rank++)
        free(world->activities[rank]);
    free(world->activities);
    world->activities = NULL;
}

static void copy_activities(struct world *world)
{
    world_forget_activities(world);
    world->activities = allocate_zeroed((size_t)world->size, sizeof *world->activities);
    for (int rank = 0; rank < world->size; rank++) {
        int call_count = calls_told(world, rank);
        if (call_count > 0)
            world->activities[rank] =
                untrusted_activity(&world->diagnosis->ranks[rank].activity, call_count);
    }
}

static bool wait_a_little(int64_t start, int milliseconds)
{
    if (clock_nanoseconds() - start > (int64_t)milliseconds * 1000 * 1000)
        return false;
    usleep(POLL_MICROSECONDS);
    return true;
}

static void ask(const struct world *world, int64_t start, int milliseconds)
{
    int sleepers[JOB_MAX_RANKS];
    for (int rank = 0; rank < world->size; rank++)
        sleepers[rank] = diagnosis_sleeper_count(world_view(world), rank);
    atomic_fetch_add(&world->diagnosis->question, 1);
    for (int rank = 0; rank < world->size; rank++)
        doorbell_wake(&world->processes[rank].bell);

    for (int rank = 0; rank < world->size; rank++) {
        int64_t wanted = min64(max64(sleepers[rank], 1), ACTIVITY_CALLS);
        int told;
        while (
            (told = calls_told(world, rank)) < wanted && can_answer(world, rank) &&
            wait_a_little(start, sleepers[rank] && !told ? SURE_ANSWER_MILLISECONDS : milliseconds))
            continue;
    }
}

void worlds_ask(struct world *worlds, int count, int milliseconds)
{
    for (int i = 0; i < count; i++) {
        ask(&worlds[i], clock_nanoseconds(), milliseconds);
        copy_activities(&worlds[i]);
    }
}

static bool gives_stack(const struct world *world, int rank)
{
    const struct rank_diagnosis *diagnosis = &world->diagnosis->ranks[rank];
    return diagnosis->gives_stack && !diagnosis->ended && slot_holder(world->segment, rank) > 0 &&
           !is_stopped(world, rank) && !world_activity(world, rank);
}

void worlds_gather_stacks(struct world *worlds, int count)
{
    for (struct world *world = worlds; world < worlds + count; world++) {
        world->shows_every_stack = true;
        for (int rank = 0; rank < world->size; rank++)
            if (gives_stack(world, rank))
                slot_signal(world->segment, rank, STACK_SIGNAL);
    }

    int64_t start = clock_nanoseconds();
    for (const struct world *world = worlds; world < worlds + count; world++)
        for (int rank = 0; rank < world->size; rank++)
            while (!world->diagnosis->ranks[rank].has_stack && gives_stack(world, rank) &&
                   wait_a_little(start, SURE_ANSWER_MILLISECONDS))
                continue;
}

bool world_interruption(const struct world *world, int rank, struct site *site)
{
    const struct rank_diagnosis *diagnosis = &world->diagnosis->ranks[rank];
    if (!diagnosis->has_stack)
        return false;
    untrusted_site(site, &diagnosis->interrupted);
    return true;
}

const struct stack *world_stack_at(const struct world *world, shm_offset site)
{
    struct site copy;
    return stack_of(untrusted_read_site(&copy, world->segment, site) ? copy.stack : "");
}

const char *world_rank_state(const struct world *world, int rank)
{
    const struct process *process = &world->processes[rank];
    bool has_ended = world->diagnosis->ranks[rank].ended;
    if (process->state == PROCESS_UNCLAIMED)
        return has_ended ? "ended without calling MPI_Init" : "has not called MPI_Init";
    if (is_gone(world, rank))
        return process->state == PROCESS_RUNNING ? "ended without calling MPI_Finalize" : "ended";
    if (is_stopped(world, rank))
        return "stopped, by a signal or a debugger";
    return process->state == PROCESS_RUNNING ? "outside MPI" : "past MPI_Finalize";
}
