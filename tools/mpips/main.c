/* Lists the user's running jobs, or the ranks of one. It only looks, and stops nothing. */
#include "tools/mpips/table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: mpips [[--stacks] JOB]\n"
    "Lists your running MPI jobs. With JOB, the process id of its mpiexec, shows each rank's\n"
    "process id, current call, queue depths and communicators. --stacks adds their stacks.\n";

/* Shows all jobs if `wanted` is 0. Returns how many worlds it showed. */
static int show(int64_t wanted, bool with_stacks)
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
            if (wanted && shown > 0)
                putchar('\n');
            if (shown++ == 0 || wanted)
                table_print_heading(stdout);
            table_print_job(stdout, &listing);
            if (wanted)
                table_print_ranks(stdout, &listing, with_stacks);
        }
        segment_close(&listing.segment);
    }
    free(addresses);
    return shown;
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        if (show(0, false) == 0)
            puts("No MPI jobs are running.");
        return 0;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        fputs(usage, stdout);
        return 0;
    }
    bool with_stacks = argc == 3 && strcmp(argv[1], "--stacks") == 0;
    const char *job = argv[1 + with_stacks];
    char *end;
    int64_t wanted = strtoll(job, &end, 10);
    if (argc > 2 + with_stacks || *end || wanted <= 0) {
        fputs(usage, stderr);
        return 2;
    }
    if (show(wanted, with_stacks) == 0)
        die("you have no running job %s\n  Run mpips alone to list your jobs.", job);
    return 0;
}
