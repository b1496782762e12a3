#include "lib/api/call.h"

#include "lib/abi/fortran_support.h"
#include "lib/errors/errhandler.h"
#include "lib/runtime/runtime.h"

#include <stdarg.h>
#include <stdio.h>

THREAD_LOCAL struct call *current_call;
_Atomic unsigned call_detours = CALLS_NOT_READY;

static const struct call_observer *call_observer;
static THREAD_LOCAL const void *fortran_caller;
static char failure[1024];

void describe_failure(const char *format, ...)
{
    /* The arguments may include failure_text(). */
    char text[sizeof failure];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(failure, sizeof failure, "%s", text);
}

const char *failure_text(void)
{
    return failure;
}

void failure_forget(void)
{
    failure[0] = '\0';
}

void calls_set(unsigned detour, bool applies)
{
    if (applies)
        atomic_fetch_or_explicit(&call_detours, detour, memory_order_relaxed);
    else
        atomic_fetch_and_explicit(&call_detours, ~detour, memory_order_relaxed);
    lock_allow_favour(!calls_are(CALLS_NOT_READY | CALLS_OBSERVED));
}

void call_observe(const struct call_observer *observer)
{
    call_observer = observer;
    calls_set(CALLS_OBSERVED, true);
}

void call_blame(struct object *subject)
{
    if (subject)
        object_retain(subject);
    if (current_call->holds_subject)
        object_release(current_call->subject);
    current_call->subject = subject;
    current_call->holds_subject = subject != NULL;
    lock_insist_on_slow_release();
}

static int refuse_while_not_ready(void)
{
    if (runtime_world_stage() == WORLD_FINALIZED)
        return fail(MPI_ERR_OTHER, "called after MPI_Finalize\n"
                                   "  Move this call before MPI_Finalize.");
    return fail(MPI_ERR_OTHER, "called before MPI_Init\n  Call MPI_Init first.");
}

void ringmpi_fortran_calls(const void *caller)
{
    fortran_caller = caller;
    lock_divert_this_thread();
}

int call_enter_slowly(struct call *call)
{
    if (fortran_caller) {
        call->caller = fortran_caller;
        call->from_fortran = true;
        fortran_caller = NULL;
    }
    lock_acquire_slowly();
    int verdict = call_observer ? call_observer->enter(call) : MPI_SUCCESS;
    if (calls_are(CALLS_NOT_READY) && !(call->procedure->flags & PROCEDURE_ANYTIME))
        return refuse_while_not_ready();
    return verdict;
}

int call_leave_slowly(struct call *call, int outcome)
{
    if (call_observer)
        outcome = call_observer->leave(call, outcome);
    if (outcome != MPI_SUCCESS) {
        outcome = errhandler_raise(call, outcome);
        failure_forget();
    }
    if (call->holds_subject)
        object_release(call->subject);
    lock_release();
    return outcome;
}
