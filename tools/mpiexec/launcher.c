#include "tools/mpiexec/launcher.h"

#include "shm/os/self.h"
#include "tools/mpiexec/child.h"
#include "tools/mpiexec/hold.h"
#include "tools/mpiexec/mismatch.h"
#include "tools/mpiexec/outcome.h"
#include "tools/mpiexec/output.h"
#include "tools/mpiexec/rank_findings.h"
#include "tools/mpiexec/rank_limits.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/spawn_service.h"
#include "tools/mpiexec/start.h"
#include "tools/mpiexec/supervisor.h"
#include "tools/symbols/module.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK = 200 * MILLISECOND,
    TERMINATING_TICK = 2 * MILLISECOND,
    SIGNAL_GRACE = 1000 * MILLISECOND, /* for the ranks' own handlers */
    STRAGGLER_GRACE = 500 * MILLISECOND,
    SILENT_STRAGGLER_GRACE = 100 * MILLISECOND,
    STRAGGLER_TICK = 10 * MILLISECOND,
    /* How long we may take to end after a signal, should our output be blocked. */
    PATIENCE_SECONDS = 3,
    PATIENCE_SECONDS_WITH_FILES = 60,
};

static bool has_singleton; /* that may still spawn */
static bool has_children = true;

static void signal_ranks(int signal)
{
    FOR_EACH_RANK (rank)
        kill(rank->pid, signal);
}

static void note_end(pid_t pid, int status)
{
    struct rank *rank = rank_after(NULL);
    while (rank && rank->pid != pid)
        rank = rank_after(rank);
    if (!rank)
        return;
    struct world *world = rank->world;
    rank->pid = 0;
    atomic_store(&rank_process(rank)->started_pid, 0);
    outcome_rank_ended(rank, status);
    if (!outcome.terminating)
        diagnose_rank_ended(&world->segment, rank->number);
    world->running--;
}

/* Signals merge, and the one that we read names the child that ended first. */
static void reap(pid_t first)
{
    int status;
    pid_t pid = first > 0 ? waitpid(first, &status, WNOHANG) : 0;
    if (pid > 0)
        note_end(pid, status);
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
        note_end(pid, status);
    has_children = pid == 0;
}

static void pass_signal_on(int signal, int code)
{
    if (outcome.interrupted)
        return;
    if (!signal_reached_everyone(signal, code))
        signal_ranks(signal);
    if (!signal_ends_job(signal))
        return;
    outcome.interrupted = true;
    outcome_fail(128 + signal,
                 format_string("the job was ended by signal %d (%s)", signal, strsignal(signal)));
    outcome_terminate(SIGNAL_GRACE);
}

static void on_signal(struct watch *watch)
{
    struct signalfd_siginfo signals[8];
    ssize_t count = read(watch->fd, signals, sizeof signals) / (ssize_t)sizeof *signals;
    /* Ranks that died of the user's signal are not to blame, so that one comes first. */
    for (ssize_t i = 0; i < count; i++)
        if (signals[i].ssi_signo != SIGCHLD)
            pass_signal_on((int)signals[i].ssi_signo, signals[i].ssi_code);
    for (ssize_t i = 0; i < count; i++)
        if (signals[i].ssi_signo == SIGCHLD)
            reap((pid_t)signals[i].ssi_pid);
}

static void say_cause(void)
{
    static bool said;
    if (!outcome.cause || said)
        return;
    char *line = format_string("%s: %s\n", program_name(), outcome.cause);
    output_say(line);
    free(line);
    said = true;
}

static bool all_ranks_sleep(void)
{
    FOR_EACH_RANK (rank)
        if (!(atomic_load(&rank_process(rank)->bell.word) & DOORBELL_ARMED))
            return false;
    return true;
}

static bool debugger_runs(void)
{
    FOR_EACH_RANK (rank)
        if (rank->is_debugged)
            return true;
    return false;
}

/* Ranks that sleep in MPI have nothing more to print. */
static bool is_time_to_kill(void)
{
    if (!outcome.interrupted && debugger_runs()) {
        say_cause();
        return false;
    }
    return !rank_after(NULL) || clock_nanoseconds() >= outcome.kill_at ||
           (!outcome.interrupted && all_ranks_sleep());
}

/* Returns when to look again. */
static int64_t look_for_deadlock(void)
{
    if (outcome.terminating || outcome_is_pending())
        return NEVER;
    struct verdict verdict = diagnose_look();
    if (verdict.report)
        output_say(verdict.report);
    free(verdict.report);
    if (verdict.exit_status) {
        rank_findings_offer_debugger(verdict.culprit.world_id, verdict.culprit.rank);
        outcome_fail(verdict.exit_status, NULL);
        outcome_terminate(0);
    }
    int patience = diagnose_patience_milliseconds();
    return patience < 0 ? NEVER : clock_nanoseconds() + (int64_t)patience * MILLISECOND;
}

/* The last worlds stay open, for the trace and the report. */
static void close_ended_worlds(void)
{
    if (outcome.terminating || !(has_singleton || rank_after(NULL)))
        return;
    for (struct world *world = world_after(NULL), *next; world; world = next) {
        next = world_after(world);
        if (world->running > 0 || outcome_is_open_for(world))
            continue;
        /* Disconnected worlds may run on for long. */
        if (world->ending.kill_at && outcome.failed)
            say_cause();
        world_close(world);
    }
}

static void supervise(void)
{
    int64_t next_tick = clock_nanoseconds() + TICK;
    while (outcome.terminating ? !is_time_to_kill() : has_singleton || rank_after(NULL)) {
        if (clock_nanoseconds() >= next_tick) {
            outcome_tick();
            next_tick = clock_nanoseconds() + TICK;
        }
        int64_t deadline = min64(next_tick, look_for_deadlock());
        deadline = min64(deadline, mismatch_look());
        deadline = min64(deadline, limits_look());
        deadline = min64(deadline, hold_look());
        deadline = min64(deadline, output_keep_moving());
        if (outcome.terminating && !debugger_runs())
            deadline = min64(deadline, clock_nanoseconds() + TERMINATING_TICK);
        events_serve(deadline);
        close_ended_worlds();
    }
}

/* Something that a rank left behind, such as a `tee`, may still be passing its output on, or be
 * about to call setsid(). */
static void wait_for_stragglers(void)
{
    int64_t start = clock_nanoseconds();
    while (has_children && !outcome.terminating && supervisor_has_stragglers()) {
        int64_t now = clock_nanoseconds();
        if (now - start >= (output_is_open() ? STRAGGLER_GRACE : SILENT_STRAGGLER_GRACE))
            return;
        events_serve(min64(now + STRAGGLER_TICK, output_keep_moving()));
    }
}

static int finish(void)
{
    modules_release();
    wait_for_stragglers();
    signal_ranks(SIGKILL);
    FOR_EACH_RANK (rank)
        waitpid(rank->pid, NULL, 0);
    outcome_judge_all();
    if (outcome.failed || outcome.terminating)
        supervisor_end_descendants();
    else
        supervisor_end_stragglers();

    int error = output_finish();
    if (error && error != EPIPE)
        outcome_fail(EXIT_FAILURE, NULL);
    limits_look();
    outcome_settle();
    /* Like any command, we end in silence when `head` has had enough. */
    if (error != EPIPE || outcome.exit_status != 128 + SIGPIPE)
        say_cause();
    if (!diagnose_finish(outcome.failed ? outcome.cause : NULL))
        outcome_fail(EXIT_FAILURE, NULL);
    return outcome.exit_status;
}

static void start_diagnosis(const struct plan *plan)
{
    static struct diagnose_options options;
    options = (struct diagnose_options){
        .timeout_seconds = plan->timeout_seconds,
        .trace_file = plan->trace_file,
        .report_file = plan->report_file,
        .read_recording = plan->read_recording,
        .prepare_world = plan->prepare_world,
        .read_world = plan->read_world,
        .under_debugger = plan->debugged_rank != NO_RANK,
    };
    diagnose_start(&options);
}

static bool start(const struct plan *plan)
{
    static struct watch signal_watch = {.ready = on_signal};
    sigset_t signals;
    bool writes_files = plan->trace_file || plan->report_file;
    supervisor_start(&signals, plan->debugged_rank != NO_RANK || plan->debugs_failure,
                     writes_files ? PATIENCE_SECONDS_WITH_FILES : PATIENCE_SECONDS);
    child_raise_file_limit();
    signal_watch.fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    events_add(&signal_watch);
    outcome_start(plan);
    start_diagnosis(plan);
    rank_findings_start(plan);
    spawn_service_start(plan);
    return output_start(&plan->output);
}

int launcher_run(const struct plan *plan)
{
    if (!start(plan) || !start_world(plan, &plan->application, NULL, 0)) {
        supervisor_end_descendants();
        return refusal_report();
    }
    supervise();
    return finish();
}

static void on_singleton_end(struct watch *watch)
{
    char ended_well;
    if (read(watch->fd, &ended_well, 1) != 1)
        outcome_singleton_failed();
    events_remove(watch);
    has_singleton = false;
}

int launcher_serve(const struct plan *plan, int listener, int singleton)
{
    if (fcntl(listener, F_SETFD, FD_CLOEXEC) != 0 || fcntl(singleton, F_SETFD, FD_CLOEXEC) != 0)
        die("only the library can start mpiexec in this way");
    if (!start(plan))
        return refusal_report();
    struct watch watches[] = {{listener, spawn_service_accept}, {singleton, on_singleton_end}};
    events_add(&watches[0]);
    events_add(&watches[1]);
    has_singleton = true;
    supervise();

    unsigned char status = (unsigned char)finish();
    /* A child that aborts with code 0 must still end its parent. */
    if (outcome.terminating && has_singleton && status == 0)
        status = EXIT_FAILURE;
    send(singleton, &status, 1, MSG_NOSIGNAL);
    return status;
}
