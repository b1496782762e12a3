#include "tools/diagnose/world.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    POLL_MICROSECONDS = 2000,
    /* A rank that is sure to answer may still need long to get a CPU. */
    SURE_ANSWER_MILLISECONDS = 10000,
    STACK_MILLISECONDS = 3000,
};

struct world world_of(struct segment *segment, int number)
{
    struct job *job = job_of(segment);
    return (struct world){segment, number, job->size, job->processes, diagnosis_of(segment)};
}

struct thread_status {
    char state; /* as ps shows it, or 0 if the thread is gone */
    bool is_helper;
};

static struct thread_status read_thread_status(int pid, const char *thread)
{
    char line[320];
    snprintf(line, sizeof line, "/proc/%d/task/%s/stat", pid, thread);
    FILE *file = fopen(line, "re");
    if (!file)
        return (struct thread_status){0};
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);

    const char *name = strchr(line, '(');
    const char *name_end = strrchr(line, ')');
    if (!name || !name_end || !name_end[1])
        return (struct thread_status){0};
    bool is_ours = strncmp(name + 1, HELPER_THREAD_PREFIX, strlen(HELPER_THREAD_PREFIX)) == 0;
    bool is_io_uring = strncmp(name + 1, "iou-", strlen("iou-")) == 0;
    return (struct thread_status){name_end[2], is_ours || is_io_uring};
}

static char process_state(int pid)
{
    char thread[16];
    snprintf(thread, sizeof thread, "%d", pid);
    return read_thread_status(pid, thread).state;
}

static bool is_stopped(char state)
{
    return state == 'T' || state == 't';
}

static bool is_gone(char state)
{
    return state == 0 || state == 'Z' || state == 'X';
}

static bool runs_mpi(const struct world *world, int rank)
{
    const struct process *process = &world->processes[rank];
    return process->state == PROCESS_RUNNING && !is_gone(process_state(process->pid));
}

static bool can_answer(const struct world *world, int rank)
{
    return runs_mpi(world, rank) && !is_stopped(process_state(world->processes[rank].pid));
}

bool world_rank_is_stuck(const struct world *world, int rank)
{
    const struct rank_diagnosis *diagnosis = &world->diagnosis->ranks[rank];
    int sleepers = diagnosis_sleeper_count(world->segment, rank);
    if (sleepers == 0)
        return diagnosis->ended && !runs_mpi(world, rank);

    int pid = world->processes[rank].pid;
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = diagnosis->outside_help ? NULL : opendir(path);
    if (!threads)
        return false;
    int program_threads = 0;
    bool may_act = false;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        struct thread_status thread = read_thread_status(pid, entry->d_name);
        if (entry->d_name[0] == '.' || is_gone(thread.state))
            continue;
        program_threads += !thread.is_helper;
        may_act |= is_stopped(thread.state) || (thread.is_helper && thread.state != 'S');
    }
    closedir(threads);
    return !may_act && program_threads > 0 && (!diagnosis->threaded || program_threads == sleepers);
}

const struct story *world_story(const struct world *world, int rank)
{
    const struct rank_diagnosis *diagnosis = &world->diagnosis->ranks[rank];
    bool is_current = diagnosis->answered == world->diagnosis->question;
    return is_current && diagnosis->story.call_count > 0 ? &diagnosis->story : NULL;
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
        sleepers[rank] = diagnosis_sleeper_count(world->segment, rank);
    atomic_fetch_add(&world->diagnosis->question, 1);
    for (int rank = 0; rank < world->size; rank++)
        doorbell_wake(&world->processes[rank].bell);

    for (int rank = 0; rank < world->size; rank++) {
        int64_t wanted = min64(max64(sleepers[rank], 1), STORY_CALLS);
        const struct story *story;
        while (!((story = world_story(world, rank)) && story->call_count >= wanted) &&
               can_answer(world, rank) &&
               wait_a_little(start,
                             sleepers[rank] && !story ? SURE_ANSWER_MILLISECONDS : milliseconds))
            continue;
    }
}

void worlds_ask(const struct world *worlds, int count, int milliseconds)
{
    for (int i = 0; i < count; i++)
        ask(&worlds[i], clock_nanoseconds(), milliseconds);
}

static bool gives_stack(const struct world *world, int rank)
{
    char state = process_state(world->processes[rank].pid);
    const struct rank_diagnosis *diagnosis = &world->diagnosis->ranks[rank];
    return diagnosis->gives_stack && !diagnosis->ended && !is_gone(state) && !is_stopped(state);
}

void worlds_gather_stacks(const struct world *worlds, int count)
{
    for (const struct world *world = worlds; world < worlds + count; world++)
        for (int rank = 0; rank < world->size; rank++)
            if (gives_stack(world, rank))
                kill(world->processes[rank].pid, STACK_SIGNAL);

    int64_t start = clock_nanoseconds();
    for (const struct world *world = worlds; world < worlds + count; world++)
        for (int rank = 0; rank < world->size; rank++)
            while (!world->diagnosis->ranks[rank].has_stack && gives_stack(world, rank) &&
                   wait_a_little(start, STACK_MILLISECONDS))
                continue;
}

const char *world_rank_state(const struct world *world, int rank)
{
    const struct process *process = &world->processes[rank];
    bool has_ended = world->diagnosis->ranks[rank].ended;
    if (process->state == PROCESS_UNCLAIMED)
        return has_ended ? "ended without calling MPI_Init" : "has not called MPI_Init";
    char state = process_state(process->pid);
    if (is_gone(state))
        return process->state == PROCESS_RUNNING ? "ended without calling MPI_Finalize" : "ended";
    if (is_stopped(state))
        return "stopped, by a signal or a debugger";
    return process->state == PROCESS_RUNNING ? "outside MPI" : "past MPI_Finalize";
}
