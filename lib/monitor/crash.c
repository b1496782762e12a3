/* Prints the stack when a rank crashes, and records it when mpiexec's time limit has passed.
 * All of this runs in signal handlers, so it neither allocates nor uses streams. */
#include "lib/inspect/describe.h"
#include "lib/inspect/own.h"
#include "lib/monitor/monitor.h"
#include "lib/object/call.h"
#include "lib/process/fortran_output.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

enum {
    MAX_FRAMES = 40,
    HANDLER_STACK_BYTES = 128 * KIB,
    /* The time that a later crash leaves the first to finish its report and end the job. */
    GRACE_SECONDS = 2,
};

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

struct frames {
    int count;
    uintptr_t instructions[MAX_FRAMES];
};

/* Where a fault goes while this thread walks a stack that may be damaged. */
static THREAD_LOCAL sigjmp_buf *walk_escape;

/* The frames of the handler come before the one that the signal interrupted. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
    struct frames *frames = data;
    int was_interrupted = 0;
    uintptr_t instruction = _Unwind_GetIPInfo(context, &was_interrupted);
    if (instruction && (was_interrupted || frames->count > 0))
        frames->instructions[frames->count++] = instruction - !was_interrupted;
    return frames->count < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

__attribute__((noinline)) static void walk_stack(struct frames *frames)
{
    sigjmp_buf escape;
    frames->count = 0;
    walk_escape = &escape;
    if (!sigsetjmp(escape, true))
        _Unwind_Backtrace(add_frame, frames);
    walk_escape = NULL;
}

static void describe_frames(struct text *text, const struct frames *frames, int first)
{
    for (int i = first; i < frames->count; i++) {
        struct code_address code;
        code_address_find(&code, (const void *)frames->instructions[i]);
        struct place place = {.address = code.address};
        places_look_up(code.module, &place, 1);
        char where[PLACE_TEXT_BYTES];
        place_describe(&place, code.module, where);
        if (place.line && place.function[0])
            text_add(text, "      %s at %s\n", place.function, where);
        else
            text_add(text, "      %s\n", where);
        if (strcmp(place.function, "main") == 0)
            return;
    }
}

/* A quick call leaves no record, so its binding is looked for on the stack. */
static bool find_binding(const struct frames *frames, struct site *site)
{
    for (int i = 0; i + 1 < frames->count; i++) {
        code_address_find(&site->code, (const void *)frames->instructions[i]);
        struct place place = {.address = site->code.address};
        places_look_up(site->code.module, &place, 1);
        const char *name = place.function + (place.function[0] == 'P');
        if (strncmp(name, "MPI_", strlen("MPI_")) == 0) {
            struct text call = TEXT_IN(site->call);
            text_add(&call, "%s", name);
            code_address_find(&site->code, (const void *)frames->instructions[i + 1]);
            return true;
        }
    }
    return false;
}

static void blame_buffers(struct text *text, const struct frames *frames)
{
    struct site site;
    if (current_call)
        site_of_call(&site, current_call);
    else if (!find_binding(frames, &site))
        return;
    text_add(text, "  This happened inside ");
    describe_site(text, &site);
    text_add(text, ".\n  Check that its buffers, and those of unfinished requests, exist and\n"
                   "  are as long as their counts and datatypes say.\n");
}

static void report_crash(int signal_number, const siginfo_t *info)
{
    static char report[STACK_TEXT_BYTES];
    struct text text = TEXT_IN(report);
    bool is_bad_access = info->si_code > 0 && (signal_number == SIGSEGV || signal_number == SIGBUS);
    text_add(&text, "ringmpi: stack of rank %d", runtime.rank);
    if (is_bad_access)
        text_add(&text, ", which touched the bad address %#lx", (unsigned long)info->si_addr);
    text_add(&text, ":\n");

    struct frames frames;
    walk_stack(&frames);
    describe_frames(&text, &frames, 0);
    if (is_bad_access)
        blame_buffers(&text, &frames);
    if (write(STDERR_FILENO, report, strlen(report)) < 0)
        return;
}

static void on_crash(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    if (walk_escape)
        siglongjmp(*walk_escape, 1);
    bool is_rank = !runtime.is_forked;
    bool is_first = is_rank && !atomic_exchange(&job_diagnosis()->crash_reported, true);
    if (is_first)
        report_crash(signal_number, info);
    signal(signal_number, SIG_DFL);
    if (is_rank)
        fortran_flush_output();
    if (is_rank && !is_first)
        sleep(GRACE_SECONDS);
    raise(signal_number);
}

/* Does not return, because the signal would cut short a system call of the program's. */
static void on_stack_request(int signal_number)
{
    (void)signal_number;
    struct rank_diagnosis *own = own_diagnosis();
    struct text text = TEXT_IN(own->stack);
    struct frames frames;
    walk_stack(&frames);

    /* How the library waits is of no interest. */
    int first = 0;
    for (int i = 0; current_call && i < frames.count && !first; i++)
        if (frames.instructions[i] + 1 == (uintptr_t)current_call->caller)
            first = i;
    if (first)
        text_add(&text, "      %s\n", current_call->procedure->name);
    describe_frames(&text, &frames, first);
    own->has_stack = true;
    for (;;)
        pause();
}

/* A program or sanitizer that handles a signal keeps it. The handler that gfortran gives every
 * program would lose buffered output, and does not know the rank. */
static bool may_replace(const struct sigaction *action)
{
    if (action->sa_handler == SIG_DFL)
        return true;
    struct code_address code;
    code_address_find(&code, (const void *)action->sa_handler);
    return strstr(code.module, "/libgfortran") != NULL;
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
