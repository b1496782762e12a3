#include "tools/mpiexec/outcome.h"

#include "shm/job/slot.h"
#include "shm/os/self.h"
#include "shm/settings/settings.h"
#include "tools/mpiexec/connected.h"
#include "tools/mpiexec/exit_codes.h"
#include "tools/mpiexec/output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define EARLY_EXIT "exited without calling MPI_Finalize"

enum {
    /* When all ranks give up together, it is often just one that says why. */
    FAILURE_GRACE = 200 * MILLISECOND,
    /* When all ranks skip MPI_Finalize, none needs another. */
    EARLY_EXIT_GRACE = 500 * MILLISECOND,
    /* The most that a failure waits for others to leave a disconnect, since they may be stopped. */
    DISCONNECT_SECONDS = 5,
    /* A script that is about to exit with its program's status tells us more than we can see. */
    TICKS_FOR_A_SCRIPT = 2,
};

struct outcome outcome = {.kill_at = NEVER};

static const struct plan *asked;
static char *early_exit; /* the first, which is a warning unless somebody needed the rank */
static bool is_early_exit_mended;
static int64_t singleton_failed_at = NEVER;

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

void outcome_terminate(int64_t grace)
{
    if (!outcome.terminating)
        outcome.kill_at = clock_nanoseconds() + grace;
    outcome.terminating = true;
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

static void terminate_worlds(const struct job_set *connected, const struct world *spared)
{
    FOR_EACH_WORLD (world)
        if (world != spared && job_set_has(connected, world->id) && !world->ending.kill_at)
            world->ending.kill_at = clock_nanoseconds() + FAILURE_GRACE;
}

static bool has_every_rank(const struct job_set *connected)
{
    FOR_EACH_RANK (rank)
        if (!job_set_has(connected, rank->world->id))
            return false;
    return true;
}

static void warn_of_disconnected(char *cause)
{
    char *line =
        format_string("%s: warning: %s after it had disconnected\n", program_name(), cause);
    output_say(line);
    free(line);
    free(cause);
}

static void carry_out(const struct failure *failure, const struct job_set *connected)
{
    bool has_root = job_set_has(connected, root_job_id);
    if (has_root || setting_number(SETTING_CHECK))
        outcome_fail(failure->exit_status, failure->cause);
    else if (!outcome.terminating)
        warn_of_disconnected(failure->cause);
    if (failure->is_fatal && has_root && has_every_rank(connected))
        outcome_terminate(FAILURE_GRACE);
    else if (failure->is_fatal)
        terminate_worlds(connected, NULL);
}

static bool can_judge(int64_t failed_at, int64_t now)
{
    return (now - failed_at) / MILLISECOND / 1000 >= DISCONNECT_SECONDS ||
           !connections_are_changing();
}

static void judge(struct world *world, int64_t now)
{
    struct failure *failure = &world->ending.failure;
    if (!failure->cause || !can_judge(failure->noted_at, now))
        return;
    struct job_set connected = jobs_connected_to(world->id);
    carry_out(failure, &connected);
    *failure = (struct failure){0};
    job_set_free(&connected);
}

/* Takes over `deed`. */
static void note_failure(const struct rank *rank, int exit_status, char *deed, bool is_fatal)
{
    struct world *world = rank->world;
    struct failure *failure = &world->ending.failure;
    int64_t now = clock_nanoseconds();
    if (failure->cause)
        free(deed);
    else
        *failure = (struct failure){blame(rank, deed), exit_status, false, now};
    failure->is_fatal |= is_fatal;
    judge(world, now);
}

static void fail_job(const struct rank *rank, int exit_status, char *deed)
{
    /* A spawned rank that never starts MPI would leave its parent waiting. */
    int state = atomic_load(&rank_process(rank)->state);
    bool is_fatal = !asked->outlives_failures || state == PROCESS_ABORTED ||
                    (state == PROCESS_UNCLAIMED && rank->world->number > 0);
    note_failure(rank, exit_status, deed, is_fatal);
    if (!is_fatal)
        job_note_finalizing(rank->world->job, rank->world->size, rank->number);
}

static void note_abort(const struct rank *rank)
{
    int code = rank_process(rank)->abort_code;
    /* An exit status has eight bits, and a failure must not look like success. */
    int exit_status = code != 0 && code % 256 == 0 ? EXIT_FAILURE : code & 255;
    fail_job(rank, exit_status, format_string("aborted the job with code %d", code));
}

/* In the order of their numbers, which is the same on x86-64 and aarch64. */
static const char *signal_name(int signal)
{
    static const char *const names[] = {
        "HUP",  "INT",  "QUIT", "ILL",    "TRAP",   "ABRT",  "BUS",  "FPE",  "KILL", "USR1", "SEGV",
        "USR2", "PIPE", "ALRM", "TERM",   "STKFLT", "CHLD",  "CONT", "STOP", "TSTP", "TTIN", "TTOU",
        "URG",  "XCPU", "XFSZ", "VTALRM", "PROF",   "WINCH", "POLL", "PWR",  "SYS"};
    return signal <= (int)ARRAY_LENGTH(names) ? names[signal - 1] : "RT";
}

static void note_signal(const struct rank *rank, int signal)
{
    fail_job(rank, 128 + signal,
             format_string("was killed by signal %d (SIG%s: %s)", signal, signal_name(signal),
                           strsignal(signal)));
}

static bool is_missed(const struct rank *early_leaver)
{
    struct job_set connected = jobs_connected_to(early_leaver->world->id);
    bool is_needed = false;
    FOR_EACH_RANK (rank)
        is_needed |= !rank->left_early && job_set_has(&connected, rank->world->id) &&
                     atomic_load(&rank_process(rank)->state) != PROCESS_FINALIZED;
    job_set_free(&connected);
    return is_needed;
}

static void note_early_exit(struct rank *rank)
{
    struct ending *ending = &rank->world->ending;
    rank->left_early = true;
    if (!early_exit)
        early_exit = blame(rank, copy_string(EARLY_EXIT));
    if (!ending->early_leaver && is_missed(rank)) {
        ending->early_leaver = rank;
        ending->left_at = clock_nanoseconds();
    }
}

void outcome_rank_ended(struct rank *rank, int status)
{
    int state = atomic_load(&rank_process(rank)->state);
    int code = WEXITSTATUS(status);
    if (rank->world->number == 0)
        exit_codes_note(rank->number, status);
    if (rank->world->number == 0 && atomic_load(&rank_process(rank)->has_successor))
        is_early_exit_mended = true;
    if (rank->world->ending.kill_at)
        return;
    if (state == PROCESS_ABORTED)
        note_abort(rank);
    else if (WIFSIGNALED(status))
        note_signal(rank, WTERMSIG(status));
    else if (code != 0 && state == PROCESS_FINALIZED) /* nobody waits for it: let them finish */
        note_failure(rank, code, format_string("exited with code %d", code), false);
    else if (code != 0)
        fail_job(rank, code, format_string("exited with code %d", code));
    else if (state == PROCESS_RUNNING)
        note_early_exit(rank);
    else if (state == PROCESS_UNCLAIMED && rank->world->number > 0)
        fail_job(rank, EXIT_FAILURE, copy_string("exited without calling MPI_Init"));
}

/* The script of a job's only rank may start another MPI program, as a notebook restarts its kernel.
 * So only the worlds that waited for the first one have to end. */
static void note_early_exit_in_script(struct rank *rank)
{
    if (rank->world->number > 0 || rank->world->size > 1) {
        note_early_exit(rank);
        return;
    }
    struct job_set connected = jobs_connected_to(rank->world->id);
    terminate_worlds(&connected, rank->world);
    job_set_free(&connected);
}

static bool has_ended_in_script(struct rank *rank)
{
    if (rank->is_unwrapped || !atomic_load(&rank_process(rank)->was_claimed))
        return false;
    int holder = slot_holder(&rank->world->segment, rank->number);
    rank->is_unwrapped = holder == rank->pid;
    return holder == SLOT_VACANT && ++rank->ticks_absent == TICKS_FOR_A_SCRIPT;
}

/* We get no signal when an MPI process ends inside a script, or a forked child aborts. */
static void look_behind_script(struct rank *rank)
{
    if (rank->is_debugged || rank->world->ending.kill_at)
        return;
    if (atomic_load(&rank_process(rank)->state) == PROCESS_ABORTED)
        note_abort(rank);
    else if (has_ended_in_script(rank) &&
             atomic_load(&rank_process(rank)->state) == PROCESS_RUNNING)
        note_early_exit_in_script(rank);
}

static void look_at_early_exit(struct ending *ending, int64_t now)
{
    const struct rank *early_leaver = ending->early_leaver;
    if (!early_leaver)
        return;
    bool is_needed = is_missed(early_leaver);
    if (is_needed && now < ending->left_at + EARLY_EXIT_GRACE)
        return;
    ending->early_leaver = NULL;
    if (!is_needed)
        return;
    free(early_exit);
    early_exit = NULL;
    fail_job(early_leaver, EXIT_FAILURE, copy_string(EARLY_EXIT));
}

static void kill_if_due(const struct rank *rank, int64_t now)
{
    int64_t kill_at = rank->world->ending.kill_at;
    if (!kill_at || now < kill_at || rank->is_debugged)
        return;
    kill(rank->pid, SIGKILL);
    slot_signal(&rank->world->segment, rank->number, SIGKILL);
}

static void judge_singleton(int64_t now)
{
    if (singleton_failed_at == NEVER || !can_judge(singleton_failed_at, now))
        return;
    struct job_set connected = jobs_connected_to(root_job_id);
    if (has_every_rank(&connected))
        outcome_terminate(0);
    else
        terminate_worlds(&connected, NULL);
    job_set_free(&connected);
    singleton_failed_at = NEVER;
}

void outcome_singleton_failed(void)
{
    singleton_failed_at = clock_nanoseconds();
    judge_singleton(singleton_failed_at);
}

void outcome_tick(void)
{
    int64_t now = clock_nanoseconds();
    FOR_EACH_RANK (rank) {
        look_behind_script(rank);
        kill_if_due(rank, now);
    }
    FOR_EACH_WORLD (world) {
        look_at_early_exit(&world->ending, now);
        judge(world, now);
    }
    judge_singleton(now);
}

bool outcome_is_open_for(const struct world *world)
{
    return world->ending.failure.cause || world->ending.early_leaver;
}

bool outcome_is_pending(void)
{
    FOR_EACH_WORLD (world)
        if (outcome_is_open_for(world) || world->ending.kill_at)
            return true;
    return false;
}

void outcome_judge_all(void)
{
    FOR_EACH_WORLD (world)
        judge(world, NEVER);
}

void outcome_settle(void)
{
    if (asked->prints_exit_codes && !exit_codes_print((int)application_size(&asked->application)))
        outcome_fail(EXIT_FAILURE, format_string("cannot write output: %s", strerror(errno)));
    if (early_exit && setting_number(SETTING_CHECK))
        outcome_fail(EXIT_FAILURE, early_exit);
    else if (early_exit && !outcome.failed && !is_early_exit_mended)
        outcome.cause = format_string("warning: %s", early_exit);
}
