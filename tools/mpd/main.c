/* MPICH's old daemon commands, with which course handouts start. One program has all the names. */
#include "shm/os/self.h"
#include "tools/mpd/ring.h"
#include "tools/mpiexec/placement/hosts.h"
#include "tools/mpiexec/placement/this_machine.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_HOST_FILE "mpd.hosts"

static bool refuse_usage(void);

static bool boot(int argc, char **argv)
{
    enum { IDLE = 'i' };
    static const struct option options[] = {
        {"totalnum", required_argument, NULL, 'n'},
        {"file", required_argument, NULL, 'f'},
        {"verbose", no_argument, NULL, 'v'},
        {"rsh", required_argument, NULL, IDLE},
        {"user", required_argument, NULL, IDLE},
        {"mpd", required_argument, NULL, IDLE},
        {"ncpus", required_argument, NULL, IDLE},
        {"ifhn", required_argument, NULL, IDLE},
        {"chkup", no_argument, NULL, IDLE},
        {"debug", no_argument, NULL, IDLE},
        {0},
    };
    const char *file = access(DEFAULT_HOST_FILE, F_OK) == 0 ? DEFAULT_HOST_FILE : NULL;
    bool verbose = false;
    int count = 0;
    struct hosts hosts = {0};
    for (int flag; (flag = getopt_long(argc, argv, "n:f:r:u:m:vdsc1", options, NULL)) >= 0;) {
        if (flag == '?')
            return refuse_usage();
        if (flag == 'n' && !text_to_number(optarg, 1, INT_MAX, &count))
            return refuse("-n needs a number of hosts, not '%s'", optarg);
        file = flag == 'f' ? optarg : file;
        verbose |= flag == 'v';
    }
    if (optind < argc)
        return refuse_usage();
    /* An empty file is fine, because this machine is always in the ring. */
    if ((file && !text_read_file(file, hosts_read_line, &hosts)) || !ring_mark(true))
        return false;
    if (verbose)
        printf("The ring is up on %s.\n", this_machine_name());
    return true;
}

static bool trace(int argc, char **argv)
{
    bool is_long = argc == 2 && strcmp(argv[1], "-l") == 0;
    if (argc > 1 && !is_long)
        return refuse_usage();
    if (!ring_is_up())
        return refuse_with(EXIT_FAILURE, "the ring is down. Run mpdboot to bring it up; mpiexec "
                                         "works either way.");
    const char *name = this_machine_name();
    printf("%.*s\n", (int)strcspn(name, is_long ? "" : "."), name);
    return true;
}

struct selection {
    int job_number; /* 0 for all */
    bool found;
};

static bool read_job_id(char *text, struct selection *selection)
{
    text[strcspn(text, "@")] = '\0';
    return text_to_number(text, 1, INT_MAX, &selection->job_number) ||
           refuse("'%s' is not a jobid. Take one from mpdlistjobs.", text);
}

static bool select_job(struct selection *selection, const struct listing *world)
{
    bool selected = !selection->job_number || selection->job_number == world->number;
    selection->found |= selected;
    return selected;
}

static void print_ranks(const struct listing *world, void *selection)
{
    if (!select_job(selection, world))
        return;
    const struct passwd *user = getpwuid(geteuid());
    for (int rank = 0; rank < world->size; rank++) {
        int started = listing_started_pid(world, rank);
        int pid = started ? started : listing_rank_pid(world, rank);
        if (pid)
            printf("jobid    = %d@%s\nusername = %s\nhost     = %s\npid      = %d\nrank     = %d\n"
                   "pgm      = %s\n\n",
                   world->number, this_machine_name(), user ? user->pw_name : "",
                   this_machine_name(), pid, rank, world->command);
    }
}

static bool list_jobs(int argc, char **argv)
{
    static const struct option options[] = {{"jobid", required_argument, NULL, 'j'}, {0}};
    struct selection selection = {0};
    for (int flag; (flag = getopt_long(argc, argv, "j:", options, NULL)) >= 0;)
        if (flag == '?' ? !refuse_usage() : !read_job_id(optarg, &selection))
            return false;
    return optind < argc ? refuse_usage() : ring_visit(print_ranks, &selection);
}

static void end_if_selected(const struct listing *world, void *selection)
{
    if (select_job(selection, world))
        ring_end_job(world);
}

static bool kill_job(int argc, char **argv)
{
    struct selection selection = {0};
    if (argc != 2)
        return refuse_usage();
    if (!read_job_id(argv[1], &selection) || !ring_visit(end_if_selected, &selection))
        return false;
    return selection.found ||
           refuse_with(EXIT_FAILURE,
                       "you have no job %d. mpdlistjobs shows those that are running.",
                       selection.job_number);
}

static bool exit_all(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        return refuse_usage();
    return ring_visit(end_if_selected, &(struct selection){0}) && ring_mark(false);
}

static const struct command {
    const char *name, *arguments, *purpose;
    bool (*run)(int argc, char **argv);
} commands[] = {
    {"mpdboot", " [-n HOSTS] [-f FILE] [-v]", "Checks the hosts file and marks the ring up.", boot},
    {"mpdtrace", " [-l]", "Lists the ring's host, or says that the ring is down.", trace},
    {"mpdlistjobs", " [-j JOBID]", "Lists the ranks of your running jobs.", list_jobs},
    {"mpdkilljob", " JOBID", "Ends one of your jobs.", kill_job},
    {"mpdallexit", "", "Ends all of your jobs and marks the ring down.", exit_all},
};

static const struct command *own_command(void)
{
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
        if (strcmp(program_name(), commands[i].name) == 0)
            return &commands[i];
    return &commands[0];
}

static bool refuse_usage(void)
{
    return refuse("usage: %s%s", own_command()->name, own_command()->arguments);
}

int main(int argc, char **argv)
{
    const struct command *command = own_command();
    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0))
        printf("Usage: %s%s\n%s\n", command->name, command->arguments, command->purpose);
    else if (!command->run(argc, argv))
        return refusal_report();
    return EXIT_SUCCESS;
}
