#include "tools/mpiexec/outcome.h"

#include "shm/settings.h"
#include "tools/mpiexec/exit_codes.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum {
    /* When all ranks give up together, it is often just one that says why. */
    FAILURE_GRACE = 200 * MILLISECOND,
    /* When all ranks skip MPI_Finalize, none needs another. */
    DESERTION_GRACE = 500 * MILLISECOND,
    /* A script that is about to exit with its program's status tells us more than we can see. */
    TICKS_FOR_A_SCRIPT = 2,
};

struct outcome outcome = {.kill_at = NEVER};

static const struct plan *asked;
static char *desertion;
static int64_t desertion_deadline;

void outcome_start(const struct plan *plan)
{
    asked = plan;
}

void outcome_fail(int exit_status, char *cause)
{
    if (outcome.failed) {
        free(cause);
        return;
    }
    outcome.failed = true;
    outcome.exit_status = exit_status;
    outcome.cause = cause;
}

void outcome_doom(int64_t grace)
{
    if (!outcome.doomed)
        outcome.kill_at = clock_nanoseconds() + grace;
    outcome.doomed = true;
}

/* Takes over `deed`. */
static char *blame(const struct rank *rank, char *deed)
{
    int world = rank->world->number;
    char *line = world == 0 ? format_string("rank %d (%s) %s", rank->number, rank->name, deed)
                            : format_string("rank %d of spawned world %d (%s) %s", rank->number,
                                            world, rank->name, deed);
    free(deed);
    return line;
}

static void fail_job(const struct rank *rank, int exit_status, char *deed)
{
    outcome_fail(exit_status, blame(rank, deed));
    /* A spawned rank that never starts MPI would leave its parent waiting. */
    int state = atomic_load(&rank_process(rank)->state);
    if (!asked->outlives_failures || state == PROCESS_ABORTED ||
        (state == PROCESS_UNCLAIMED && rank->world->number > 0))
        outcome_doom(FAILURE_GRACE);
}

static void note_abort(const struct rank *rank)
{
    int code = rank_process(rank)->abort_code;
    /* An exit status has eight bits, and a failure must not look like success. */
    int exit_status = code != 0 && code % 256 == 0 ? EXIT_FAILURE : code & 255;
    fail_job(rank, exit_status, format_string("aborted the job with code %d", code));
}

static void note_signal(const struct rank *rank, int signal)
{
    const char *name = sigabbrev_np(signal);
    fail_job(rank, 128 + signal,
             format_string("was killed by signal %d (SIG%s: %s)", signal, name ? name : "RT",
                           strsignal(signal)));
}

static void note_desertion(struct rank *rank)
{
    rank->deserted = true;
    if (desertion)
        return;
    desertion = blame(rank, copy_string("exited without calling MPI_Finalize"));
    desertion_deadline = clock_nanoseconds() + DESERTION_GRACE;
}

void outcome_rank_ended(struct rank *rank, int status)
{
    int state = atomic_load(&rank_process(rank)->state);
    int code = WEXITSTATUS(status);
    if (rank->world->number == 0)
        exit_codes_note(rank->number, status);
    if (state == PROCESS_ABORTED)
        note_abort(rank);
    else if (WIFSIGNALED(status))
        note_signal(rank, WTERMSIG(status));
    else if (code != 0 && state == PROCESS_FINALIZED) /* nobody waits for it: let them finish */
        outcome_fail(code, blame(rank, format_string("exited with code %d", code)));
    else if (code != 0)
        fail_job(rank, code, format_string("exited with code %d", code));
    else if (state == PROCESS_RUNNING)
        note_desertion(rank);
    else if (state == PROCESS_UNCLAIMED && rank->world->job->spawned)
        fail_job(rank, EXIT_FAILURE, copy_string("exited without calling MPI_Init"));
}

/* We get no signal when an MPI process ends inside a script. */
static void look_behind_script(struct rank *rank)
{
    struct process *process = rank_process(rank);
    pid_t claimant = atomic_load(&process->pid);
    if (!claimant || claimant == rank->pid || rank->is_debugged)
        return;
    if (kill(claimant, 0) == 0 || errno != ESRCH || ++rank->ticks_absent != TICKS_FOR_A_SCRIPT)
        return;
    if (atomic_load(&process->state) == PROCESS_ABORTED)
        note_abort(rank);
    else if (atomic_load(&process->state) == PROCESS_RUNNING)
        note_desertion(rank);
}

static bool anyone_needs_mpi(void)
{
    FOR_EACH_RANK (rank)
        if (!rank->deserted && atomic_load(&rank_process(rank)->state) != PROCESS_FINALIZED)
            return true;
    return false;
}

static void fail_for_desertion(void)
{
    outcome_fail(EXIT_FAILURE, desertion);
    desertion = NULL;
}

void outcome_tick(void)
{
    FOR_EACH_RANK (rank)
        look_behind_script(rank);
    if (desertion && clock_nanoseconds() >= desertion_deadline && anyone_needs_mpi()) {
        fail_for_desertion();
        if (!asked->outlives_failures)
            outcome_doom(0);
    }
}

bool outcome_is_pending(void)
{
    return desertion && anyone_needs_mpi();
}

void outcome_settle(void)
{
    if (asked->prints_exit_codes)
        exit_codes_print((int)lineup_size(&asked->lineup));
    if (desertion && setting_number(SETTING_CHECK))
        fail_for_desertion();
    else if (desertion && !outcome.failed)
        outcome.cause = format_string("warning: %s", desertion);
}
