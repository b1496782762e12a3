#include "lib/errors/errhandler.h"

#include "lib/check/report.h"
#include "lib/comm/comm.h"
#include "lib/runtime/runtime.h"

struct errhandler errors_are_fatal, errors_abort, errors_return;

AT_LOAD static void predefine_errhandlers(void)
{
    object_predefine(&errors_are_fatal.object, OBJECT_ERRHANDLER,
                     HANDLE_BITS(MPI_ERRORS_ARE_FATAL));
    object_predefine(&errors_abort.object, OBJECT_ERRHANDLER, HANDLE_BITS(MPI_ERRORS_ABORT));
    object_predefine(&errors_return.object, OBJECT_ERRHANDLER, HANDLE_BITS(MPI_ERRORS_RETURN));
}

void errhandler_raise(const struct call *call, int error_code)
{
    const struct object *subject = call->subject ? call->subject : &comm_self.object;
    if (subject->errhandler == &errors_return)
        return;
    report_on_call(call, failure_text());
    runtime_abort(error_code);
}
