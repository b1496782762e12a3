/* The first process in a rank's process tree to get here claims the rank's slot. One that comes
 * later, from system() say, is a world of one while the claimant lives. After that it is an error,
 * unless the job has one rank anyway: that is how a notebook restarts its kernel. */
#include "lib/lifecycle/attach.h"

#include "lib/inspect/finding.h"
#include "lib/object/impl.h"
#include "lib/process/runtime.h"
#include "shm/job/diagnosis.h"
#include "shm/job/directory.h"
#include "shm/job/slot.h"
#include "shm/os/cpus.h"
#include "shm/os/self.h"
#include "shm/os/socket.h"
#include "shm/settings/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static void occupy(struct job *job, int rank)
{
    runtime.job = job;
    runtime.rank = rank;
    runtime.size = job->size;
    runtime.process = &job->processes[rank];
}

static int make_world_of_one(void)
{
    struct job *job = job_create(&runtime.segment, 1);
    if (!job || !slot_claim(&runtime.segment, 0))
        return fail(MPI_ERR_OTHER, "cannot create shared memory: %s", strerror(errno));
    occupy(job, 0);
    return MPI_SUCCESS;
}

/* How many copies another MPI's launcher started. Ours sets none of the telltale variables. */
static long foreign_copies(void)
{
    static const char *const sizes[] = {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MPI_LOCALNRANKS",
                                        "SLURM_STEP_NUM_TASKS"};
    if (!getenv("PMI_FD") && !getenv("PMI_PORT") && !getenv("PMIX_NAMESPACE"))
        return 0;
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++)
        if (getenv(sizes[i]))
            return strtol(getenv(sizes[i]), NULL, 10);
    return 0;
}

static int start_alone(void)
{
    long copies = foreign_copies();
    if (copies > 1)
        return fail(MPI_ERR_OTHER,
                    "another MPI's launcher started %ld copies of a program that uses RingMPI\n"
                    "  Each would run alone as rank 0. Start it with RingMPI's mpiexec, or put\n"
                    "  the other MPI's library first in LD_LIBRARY_PATH.",
                    copies);
    const char *mistake = settings_find_mistake(environ);
    if (mistake)
        finding_report_once(SETTING_MISTAKE, current_call, mistake);
    return make_world_of_one();
}

static void move_to(int cpu, const struct cpu_set *allowed)
{
    struct cpu_set one = {0};
    cpu_set_add(&one, cpu);
    cpus_confine(&one);
    cpus_confine(allowed);
}

/* The kernel is slow to part ranks that hand one CPU back and forth. Its choice stands unless
 * that CPU already has its share of the job or is outside the rank's cache domain, and no rank
 * stays pinned. The second lap takes any domain. */
static void spread_out(struct job *job, int rank)
{
    struct cpu_set allowed = cpus_allowed();
    int count = cpu_set_count(&allowed);
    int current = cpu_current();
    if (current < 0 || count == 0)
        return;
    int share = (job->size + count - 1) / count;
    for (int step = 0; step < 2 * JOB_MAX_CPUS; step++) {
        int cpu = (current + step) % JOB_MAX_CPUS;
        bool is_far = step < JOB_MAX_CPUS && job->domain_of_cpu[cpu] != job->domain_of_rank[rank];
        if (!cpu_set_has(&allowed, cpu) || is_far ||
            atomic_fetch_add(&job->ranks_started_on[cpu], 1) >= share)
            continue;
        if (cpu != current)
            move_to(cpu, &allowed);
        return;
    }
}

static void exit_as_if_killed(int signal)
{
    (void)signal;
    _exit(128 + SIGKILL);
}

/* The first process of a PID namespace gets only the signals that it handles. */
static int deadly_signal(void)
{
    if (getpid() != 1)
        return SIGKILL;
    int unused_elsewhere = STACK_SIGNAL - 1;
    signal(unused_elsewhere, exit_as_if_killed);
    return unused_elsewhere;
}

/* The launcher's own children die with it. One behind a script has the kernel kill it when a
 * connection to the launcher closes, in case nothing of mpiexec is left to do so. */
static void die_with_launcher(const struct job *job)
{
    int lifeline = program_dies_with_parent() ? -1 : directory_connect(job);
    if (lifeline >= 0)
        socket_signal_on_close(lifeline, deadly_signal());
}

static int come_second(struct job *job, int rank)
{
    int holder = slot_holder(&runtime.segment, rank);
    /* The segment stays open, because closing it would give up the first copy's slot. */
    if (holder == getpid())
        return fail(MPI_ERR_OTHER, "another copy of RingMPI in this process has joined the job\n"
                                   "  Link all parts of the program to the same MPI library.");
    bool is_restart = holder == SLOT_VACANT && job->size == 1;
    if (is_restart)
        atomic_store(&job->processes[rank].has_successor, true);
    segment_close(&runtime.segment);
    if (is_restart || holder != SLOT_VACANT)
        return make_world_of_one();
    return fail(MPI_ERR_OTHER,
                "rank %d of this job has already run an MPI program\n"
                "  Give each program its own mpiexec, or unset " JOB_VARIABLE " to run one alone.",
                rank);
}

static bool parse_job(const char *description, struct job_address *address, int *rank)
{
    return sscanf(description, "%d:%d:%" SCNx64 ":%d", &address->pid, &address->fd, &address->id,
                  rank) == 4;
}

/* The socket cannot be reached from another network namespace. The launcher's pid is then worth a
 * try, since only the right file has the job's random id. */
static struct job *reopen(struct segment *segment, const struct job_address *address)
{
    struct job *job = directory_fetch_segment(segment, address->id);
    return job ? job : job_open(segment, address->pid, address->fd, address->id);
}

/* A script in between may have closed the descriptor, or reused its number. */
static struct job *open_launched_job(const char *description, int *rank)
{
    struct job_address address;
    errno = EINVAL;
    if (!parse_job(description, &address, rank))
        return NULL;
    if (!job_is_behind(address.fd, address.id))
        return reopen(&runtime.segment, &address);
    return segment_adopt(&runtime.segment, address.fd) ? job_of(&runtime.segment) : NULL;
}

static int join(const char *description)
{
    int rank;
    struct job *job = open_launched_job(description, &rank);
    if (!job || rank < 0 || rank >= job->size)
        return fail(MPI_ERR_OTHER,
                    "cannot join the job that " JOB_VARIABLE " names: %s\n"
                    "  The job may be over, or its mpiexec be from another version of RingMPI.\n"
                    "  A wrapper that changes the network namespace must keep descriptors open.",
                    strerror(job ? EINVAL : errno));
    if (!slot_claim(&runtime.segment, rank))
        return errno == EAGAIN
                   ? come_second(job, rank)
                   : fail(MPI_ERR_OTHER, "cannot lock shared memory: %s", strerror(errno));
    occupy(job, rank);
    die_with_launcher(job);
    if (job->size > 1)
        spread_out(job, rank);
    return MPI_SUCCESS;
}

int runtime_attach(void)
{
    const char *description = getenv(JOB_VARIABLE);
    return description && *description ? join(description) : start_alone();
}

enum { NO_NODE = -1 };

/* What mpiexec settled about a rank before it started. */
struct posting {
    int ranks_of_program, node;
};

static struct posting posting_in(const struct job *job, int member)
{
    struct posting posting = {.node = job->node_count > 0 ? job->node_of_rank[member] : NO_NODE};
    for (int rank = 0; rank < job->size; rank++)
        posting.ranks_of_program += job->processes[rank].appnum == job->processes[member].appnum;
    return posting;
}

static struct posting own_posting(void)
{
    if (runtime.job)
        return posting_in(runtime.job, runtime.rank);
    struct posting posting = {.ranks_of_program = 1, .node = NO_NODE};
    const char *description = getenv(JOB_VARIABLE);
    struct job_address address;
    int rank;
    struct segment segment;
    if (!description || !parse_job(description, &address, &rank) || !reopen(&segment, &address))
        return posting;
    const struct job *job = job_of(&segment);
    if (rank >= 0 && rank < job->size)
        posting = posting_in(job, rank);
    segment_close(&segment);
    return posting;
}

int runtime_ranks_of_program(void)
{
    return own_posting().ranks_of_program;
}

int runtime_host_name(char *name, size_t capacity)
{
    int node = own_posting().node;
    if (node != NO_NODE)
        return snprintf(name, capacity, JOB_NODE_NAME, node);
    struct utsname machine;
    uname(&machine);
    return snprintf(name, capacity, "%s", machine.nodename);
}
