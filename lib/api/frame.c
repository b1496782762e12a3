#include "lib/api/frame.h"

#include "lib/api/fortran_support.h"
#include "lib/comm/comm.h"
#include "lib/errors/codes.h"
#include "lib/errors/errhandler.h"
#include "lib/object/observer.h"
#include "lib/process/runtime.h"

static THREAD_LOCAL const void *fortran_caller;

static struct object *subject_of(const struct call *call)
{
    if (call->subject && call->subject->errhandler)
        return call->subject;
    if (call->procedure->flags & PROCEDURE_ON_FILES && !calls_are(CALLS_NOT_READY))
        return &file_defaults;
    return runtime.world_stage == WORLD_RUNNING ? comm_default_subject() : NULL;
}

int call_raise(const struct call *call, int error_code)
{
    int given = error_code;
    error_remember(error_code, call->procedure->name, failure_text());
    if (error_code == MPI_ERR_IN_STATUS && error_in_status) {
        given = error_in_status;
        error_in_status = MPI_SUCCESS;
        error_remember(given, call->procedure->name, failure_text());
    }
    int left = errhandler_run(call, subject_of(call), given);
    return left == given ? error_code : left;
}

static int refuse_while_not_ready(void)
{
    if (runtime.world_stage == WORLD_FINALIZED)
        return fail(MPI_ERR_OTHER, "called after MPI_Finalize\n"
                                   "  Move this call before MPI_Finalize.");
    return fail(MPI_ERR_OTHER, "called before MPI_Init\n  Call MPI_Init first.");
}

void ringmpi_fortran_calls(const void *caller)
{
    fortran_caller = caller;
    lock_divert_this_thread();
}

int call_enter_slowly(void)
{
    struct call *call = current_call;
    if (fortran_caller) {
        call->caller = fortran_caller;
        call->from_fortran = true;
        fortran_caller = NULL;
    }
    lock_acquire_slowly();
    int verdict = MPI_SUCCESS;
    ANNOUNCE(call_starting, call, &verdict);
    if (calls_are(CALLS_NOT_READY) && !(call->procedure->flags & PROCEDURE_ANYTIME))
        return refuse_while_not_ready();
    return verdict;
}

int call_leave_slowly(int outcome)
{
    struct call *call = current_call;
    ANNOUNCE(call_ending, call, &outcome);
    if (outcome != MPI_SUCCESS) {
        outcome = call_raise(call, outcome);
        failure_forget();
    }
    if (call->holds_subject)
        object_release(call->subject);
    lock_release();
    return outcome;
}
