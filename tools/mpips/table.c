#include "tools/mpips/table.h"

#include "shm/os/process.h"
#include "tools/diagnose/picture.h"
#include "tools/diagnose/untrusted.h"
#include "tools/symbols/gdb.h"

#include <errno.h>
#include <inttypes.h>

enum { ANSWER_MILLISECONDS = 250, STACK_INDENT = 18 };

void table_print_heading(FILE *out)
{
    fprintf(out, "%8s %6s %10s  %s\n", "JOB", "RANKS", "TIME", "COMMAND");
}

void table_print_job(FILE *out, const struct listing *listing)
{
    int64_t seconds = listing->seconds;
    fprintf(out, "%8d %6d %4d:%02d:%02d  %s%s\n", listing->number, listing->size,
            (int)(seconds / 3600), (int)(seconds / 60 % 60), (int)(seconds % 60),
            listing->is_spawned ? "(spawned) " : "", listing->command);
}

/* A rank that computes answers no question, and keeps its counts in private memory. */
static bool read_depths(const struct process *process, int pid, struct queue_depths *depths)
{
    return process->state == PROCESS_RUNNING &&
           process_read(pid, depths, process->diagnosis, sizeof *depths);
}

static void print_comms(FILE *out, const struct world *world, int rank)
{
    const struct roster *roster = &world->diagnosis->ranks[rank].roster;
    fprintf(out, "%15s in MPI_COMM_WORLD as %d of %d\n", "", rank, world->size);
    for (int i = 0; i < min64(roster->count, ROSTER_LENGTH); i++) {
        struct roster_entry entry = roster->entries[i];
        untrusted_text(entry.name, entry.name, sizeof entry.name);
        untrusted_text(entry.maker, entry.maker, sizeof entry.maker);
        fprintf(out, "%15s in ", "");
        if (entry.name[0])
            fputs(entry.name, out);
        else
            fprintf(out, UNNAMED_COMM_FORMAT, context_number(entry.context));
        fprintf(out, " as %d of %d, from %s\n", entry.rank, entry.size, entry.maker);
    }
    if (roster->omitted)
        fprintf(out, "%15s and in %" PRId64 " more communicators\n", "", roster->omitted);
}

static void print_rank(FILE *out, const struct listing *listing, const struct world *world,
                       int rank)
{
    const struct process *process = &world->processes[rank];
    const struct activity *activity = world_activity(world, rank);
    struct queue_depths depths;
    int pid = listing_rank_pid(listing, rank);
    fprintf(out, "%5d %9d ", rank, pid ? pid : listing_started_pid(listing, rank));
    if (activity)
        fprintf(out, "%7" PRId64 " %11" PRId64 " %8" PRId64 "  ", activity->depths.posted,
                activity->depths.unexpected, activity->sending);
    else if (read_depths(process, pid, &depths))
        fprintf(out, "%7" PRId64 " %11" PRId64 " %8s  ", depths.posted, depths.unexpected, "-");
    else
        fprintf(out, "%7s %11s %8s  ", "-", "-", "-");

    for (int i = 0; activity && i < activity->call_count; i++) {
        fputs(i > 0 ? "; " : "", out);
        picture_print_call(out, world, &activity->calls[i]);
    }
    fprintf(out, "%s\n", activity ? "" : world_rank_state(world, rank));
    if (process->state == PROCESS_RUNNING)
        print_comms(out, world, rank);
}

/* A rank that does not wait in MPI cannot be asked without cutting its system calls short. */
static void print_stacks(FILE *out, const struct listing *listing, const struct world *world,
                         int rank)
{
    const struct activity *activity = world_activity(world, rank);
    int pid = listing_rank_pid(listing, rank);
    pid = pid ? pid : listing_started_pid(listing, rank);
    for (int i = 0; activity && i < activity->call_count; i++) {
        fprintf(out, "%*s%s\n", STACK_INDENT, "", activity->calls[i].name);
        stack_print(out, world_stack_at(world, activity->calls[i].site), 0, STACK_INDENT);
    }
    if (!activity && pid && !gdb_print_stacks(out, pid, STACK_INDENT))
        fprintf(out, "%*sIts stack needs gdb: %s\n", STACK_INDENT, "", strerror(errno));
}

void table_print_ranks(FILE *out, struct listing *listing, bool with_stacks)
{
    struct world world;
    if (!world_open(&world, &listing->segment)) {
        fputs("\nThe job's table in shared memory was overwritten.\n", out);
        return;
    }
    worlds_ask(&world, 1, ANSWER_MILLISECONDS);
    fprintf(out, "\n%5s %9s %7s %11s %8s  %s\n", "RANK", "PID", "POSTED", "UNEXPECTED", "SENDING",
            "CALL");
    for (int rank = 0; rank < world.size; rank++) {
        print_rank(out, listing, &world, rank);
        if (with_stacks)
            print_stacks(out, listing, &world, rank);
    }
    fputs(modules_advice(), out);
    modules_release();
    world_forget_activities(&world);
}
