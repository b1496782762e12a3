#include "lib/process/runtime.h"

#include "lib/process/fortran_output.h"
#include "lib/process/peer.h"
#include "shm/job/slot.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

HOT_DATA struct runtime runtime;
HOT_DATA struct peer *world_peers;
struct list scheduled_tasks = LIST_INITIALIZER(scheduled_tasks);
bool tasks_may_move;

static volatile sig_atomic_t abort_code;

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
    fortran_flush_output();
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
