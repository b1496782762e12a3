/* Reports a rank's crash, and records its stack when mpiexec's time limit has passed.
 * All of this runs in signal handlers, so none of it takes a lock. */
#include "lib/inspect/finding.h"
#include "lib/inspect/python.h"
#include "lib/inspect/stack.h"
#include "lib/monitor/monitor.h"
#include "lib/process/fortran_output.h"
#include "shm/os/self.h"

#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

enum { HANDLER_STACK_BYTES = 128 * KIB };

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

/* Where a fault goes while this thread walks a stack that may be damaged. */
static THREAD_LOCAL sigjmp_buf *walk_escape;

__attribute__((noinline)) static void walk_with_care(struct frames *frames, char *script)
{
    sigjmp_buf escape;
    walk_escape = &escape;
    if (!sigsetjmp(escape, true))
        stack_walk(frames, NULL);
    if (!sigsetjmp(escape, true) && script && python_interpreter() && python_is_free())
        python_write_stack(script);
    walk_escape = NULL;
}

/* The interpreter may allocate, and an abort may come from inside malloc(). */
static void write_interrupted_site(struct site *site, int signal_number)
{
    struct frames frames;
    char script[STACK_BYTES] = "";
    walk_with_care(&frames, signal_number == SIGABRT ? NULL : script);
    stack_write(site->stack, &frames, script);
    snprintf(site->call, sizeof site->call, "%s",
             current_call ? current_call->procedure->name : "");
}

static void report_crash(int signal_number, const siginfo_t *info)
{
    struct finding_message message = {.signal = signal_number, .kind = "crash"};
    if (info->si_code > 0 && (signal_number == SIGSEGV || signal_number == SIGBUS))
        snprintf(message.text, sizeof message.text, "touched the bad address %#lx",
                 (unsigned long)info->si_addr);
    write_interrupted_site(&message.site, signal_number);
    finding_send(&message);
}

static void on_crash(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    if (walk_escape)
        siglongjmp(*walk_escape, 1);
    if (!runtime.is_forked)
        report_crash(signal_number, info);
    signal(signal_number, SIG_DFL);
    if (!runtime.is_forked)
        fortran_flush_output();
    raise(signal_number);
}

/* Does not return, because the signal would cut short a system call of the program's. */
static void on_stack_request(int signal_number)
{
    write_interrupted_site(&own_diagnosis()->interrupted, signal_number);
    own_diagnosis()->has_stack = true;
    for (;;)
        pause();
}

/* A program or sanitizer that handles a signal keeps it. The handler that gfortran gives every
 * program would lose buffered output, and does not know the rank. */
static bool may_replace(const struct sigaction *action)
{
    if (action->sa_handler == SIG_DFL)
        return true;
    char module[PATH_MAX];
    module_find((const void *)action->sa_handler, module, sizeof module);
    return strstr(module, "/libgfortran") != NULL;
}

void crash_handlers_install(void)
{
    static char handler_stack[HANDLER_STACK_BYTES];
    stack_t old_stack;
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, &old_stack);
    if (!(old_stack.ss_flags & SS_DISABLE))
        sigaltstack(&old_stack, NULL);

    struct sigaction ours = {.sa_sigaction = on_crash,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < ARRAY_LENGTH(crash_signals); i++) {
        struct sigaction old;
        if (sigaction(crash_signals[i], &ours, &old) == 0 && !may_replace(&old))
            sigaction(crash_signals[i], &old, NULL);
    }
    if (job_diagnosis()->wants_stacks) {
        struct sigaction answer = {.sa_handler = on_stack_request, .sa_flags = SA_ONSTACK};
        sigaction(STACK_SIGNAL, &answer, NULL);
        own_diagnosis()->gives_stack = true;
    }
}
