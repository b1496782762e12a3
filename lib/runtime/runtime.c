#include "lib/runtime/runtime.h"

#include "lib/api/call.h"
#include "lib/p2p/peer.h"
#include "lib/runtime/agreement.h"
#include "shm/settings.h"
#include "shm/slot.h"
#include "shm/wait.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_HOOKS = 48 };

struct runtime runtime;

static int references;
static volatile sig_atomic_t abort_code;
static int hook_count;
static struct {
    enum runtime_event event;
    int (*run)(void);
} hooks[MAX_HOOKS];

void runtime_on(enum runtime_event event, int (*hook)(void))
{
    if (hook_count == MAX_HOOKS)
        die("internal error: too many runtime hooks");
    hooks[hook_count].event = event;
    hooks[hook_count++].run = hook;
}

int runtime_announce(enum runtime_event event)
{
    int first_error = MPI_SUCCESS;
    for (int i = 0; i < hook_count; i++) {
        int error = hooks[i].event == event ? hooks[i].run() : MPI_SUCCESS;
        if (!first_error)
            first_error = error;
    }
    return first_error;
}

static int start_communication(void)
{
    int error = runtime_attach();
    if (error)
        return error;
    int surplus_ranks = runtime.size - runtime.job->cpu_count;
    wait_configure(runtime.job->turns, surplus_ranks > 0,
                   1000 * setting_number(SETTING_SPIN_MICROSECONDS));
    if (surplus_ranks > 0)
        wait_count_dormant_in(&runtime.job->dormant_count, surplus_ranks);
    agree_on_settings();
    peers_init();
    if (runtime_announce(RUNTIME_ATTACHED) != MPI_SUCCESS)
        die("%s", failure_text());
    return MPI_SUCCESS;
}

/* An abort stands, since it may come from a forked child while the rank runs on. */
static void publish_state(enum process_state state)
{
    int32_t old = atomic_load(&runtime.process->state);
    if (old != PROCESS_ABORTED)
        atomic_compare_exchange_strong(&runtime.process->state, &old, state);
}

int runtime_acquire(int thread_level)
{
    int error = runtime.job ? MPI_SUCCESS : start_communication();
    if (error)
        return error;
    /* The world and each session keep only their own calls apart, whatever their levels. */
    if (thread_level == MPI_THREAD_MULTIPLE || references > 0) {
        __atomic_store_n(&wait_policy.threaded, true, __ATOMIC_RELAXED);
        calls_set(CALLS_THREADED, true);
    }
    references++;
    publish_state(PROCESS_RUNNING);
    calls_set(CALLS_NOT_READY, false);
    return MPI_SUCCESS;
}

void runtime_release(void)
{
    if (--references > 0)
        return;
    runtime_announce(RUNTIME_IDLE);
    calls_set(CALLS_NOT_READY, true);
    publish_state(PROCESS_FINALIZED);
}

/* An exit status has eight bits, and a failure must not look like success. */
static _Noreturn void exit_with(int code)
{
    _exit(code != 0 && code % 256 == 0 ? 1 : code);
}

static _Noreturn void finish_abort(int signal)
{
    (void)signal;
    if (runtime.process) {
        runtime.process->abort_code = abort_code;
        /* Pairs with the launcher's loads of the state, and publishes the code. */
        atomic_store(&runtime.process->state, PROCESS_ABORTED);
    }
    /* A child may have closed the descriptor, and another file's lock would name a stranger. */
    if (runtime.is_forked && job_is_behind(runtime.segment.fd, runtime.job->id))
        slot_signal(&runtime.segment, runtime.rank, SIGKILL);
    exit_with(abort_code);
}

/* Flushing may crash on a stream of a library that was unloaded, and must not hide the abort. */
void runtime_abort_job(int code)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL};
    abort_code = code;
    for (size_t i = 0; i < ARRAY_LENGTH(faults); i++)
        sigaction(faults[i], &(struct sigaction){.sa_handler = finish_abort}, NULL);
    runtime_announce(RUNTIME_ABORTING);
    fflush(stdout);
    fflush(NULL);
    finish_abort(0);
}

void runtime_abort(int code)
{
    if (!runtime.is_forked)
        runtime_abort_job(code);
    /* The buffers of other streams hold what the parent has yet to write. */
    fflush(stdout);
    exit_with(code);
}
