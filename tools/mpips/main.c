/* Lists the user's running jobs, or the ranks of one. It only looks, and stops nothing. */
#include "shm/text.h"
#include "tools/diagnose/listing.h"
#include "tools/diagnose/picture.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

enum { ANSWER_MILLISECONDS = 250 };

static const char usage[] =
    "usage: mpips [JOB]\n"
    "Lists your running MPI jobs. With JOB, the process id of its mpiexec, shows each rank's\n"
    "process id, current call, queue depths and communicators.\n";

static void print_name(const char *name, size_t room)
{
    char raw[JOB_COMMAND_BYTES];
    char safe[sizeof raw];
    snprintf(raw, sizeof raw, "%.*s", (int)room, name);
    struct text text = TEXT_IN(safe);
    text_add_name(&text, raw);
    fputs(safe, stdout);
}

static void print_job(const struct listing *listing)
{
    const struct job *job = listing->job;
    int64_t seconds = (clock_nanoseconds() - job->started_at) / 1000000000;
    printf("%8d %6d %4d:%02d:%02d  %s", listing->number, job->size, (int)(seconds / 3600),
           (int)(seconds / 60 % 60), (int)(seconds % 60), job->spawned ? "(spawned) " : "");
    print_name(job->command, sizeof job->command);
    putchar('\n');
}

/* A rank that computes answers no question, and keeps its counts in private memory. */
static bool read_depths(const struct process *process, int pid, struct queue_depths *depths)
{
    struct iovec here = {depths, sizeof *depths};
    struct iovec there = {(void *)(uintptr_t)process->diagnosis, sizeof *depths};
    return process->state == PROCESS_RUNNING &&
           process_vm_readv(pid, &here, 1, &there, 1, 0) == sizeof *depths;
}

static void print_comms(const struct world *world, int rank)
{
    const struct roster *roster = &world->diagnosis->ranks[rank].roster;
    printf("%15s in MPI_COMM_WORLD as %d of %d\n", "", rank, world->size);
    for (int i = 0; i < min64(roster->count, ROSTER_LENGTH); i++) {
        struct roster_entry entry = roster->entries[i];
        printf("%15s in ", "");
        if (entry.name[0])
            print_name(entry.name, sizeof entry.name);
        else
            printf(UNNAMED_COMM_FORMAT, context_number(entry.context));
        printf(" as %d of %d, from %.*s\n", entry.rank, entry.size, NAME_BYTES, entry.maker);
    }
    if (roster->omitted)
        printf("%15s and in %" PRId64 " more communicators\n", "", roster->omitted);
}

static void print_rank(const struct listing *listing, const struct world *world, int rank)
{
    const struct process *process = &world->processes[rank];
    const struct story *story = world_story(world, rank);
    struct queue_depths depths;
    int pid = listing_rank_pid(listing, rank);
    printf("%5d %9d ", rank, pid ? pid : listing_started_pid(listing, rank));
    if (story)
        printf("%7" PRId64 " %11" PRId64 " %8" PRId64 "  ", story->depths.posted,
               story->depths.unexpected, story->sending);
    else if (read_depths(process, pid, &depths))
        printf("%7" PRId64 " %11" PRId64 " %8s  ", depths.posted, depths.unexpected, "-");
    else
        printf("%7s %11s %8s  ", "-", "-", "-");

    for (int i = 0; story && i < story->call_count; i++) {
        fputs(i > 0 ? "; " : "", stdout);
        picture_print_call(stdout, &story->calls[i]);
    }
    printf("%s\n", story ? "" : world_rank_state(world, rank));
    if (process->state == PROCESS_RUNNING)
        print_comms(world, rank);
}

static void print_ranks(struct listing *listing)
{
    struct world world = world_of(&listing->segment, 0);
    worlds_ask(&world, 1, ANSWER_MILLISECONDS);
    printf("\n%5s %9s %7s %11s %8s  %s\n", "RANK", "PID", "POSTED", "UNEXPECTED", "SENDING",
           "CALL");
    for (int rank = 0; rank < world.size; rank++)
        print_rank(listing, &world, rank);
}

/* Shows all jobs if `wanted` is 0. Returns how many worlds it showed. */
static int show(int64_t wanted)
{
    struct job_address *addresses;
    int count = directory_list(&addresses);
    if (count < 0)
        die("cannot list the running jobs: %s", strerror(errno));
    int shown = 0;
    for (int i = 0; i < count; i++) {
        struct listing listing;
        if (!listing_open(&listing, &addresses[i]))
            continue;
        if (!wanted || wanted == listing.number) {
            if (shown++ == 0 || wanted)
                printf("%s%8s %6s %10s  %s\n", shown > 1 ? "\n" : "", "JOB", "RANKS", "TIME",
                       "COMMAND");
            print_job(&listing);
            if (wanted)
                print_ranks(&listing);
        }
        segment_close(&listing.segment);
    }
    free(addresses);
    return shown;
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        if (show(0) == 0)
            puts("No MPI jobs are running.");
        return 0;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        fputs(usage, stdout);
        return 0;
    }
    char *end;
    int64_t wanted = strtoll(argv[1], &end, 10);
    if (argc > 2 || *end || wanted <= 0) {
        fputs(usage, stderr);
        return 2;
    }
    if (show(wanted) == 0)
        die("you have no running job %s\n  Run mpips alone to list your jobs.", argv[1]);
    return 0;
}
