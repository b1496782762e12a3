#include "lib/errors/errhandler.h"

#include "impl/errors.h"
#include "lib/errors/codes.h"
#include "lib/object/lock.h"
#include "lib/object/observer.h"
#include "lib/process/runtime.h"
#include "shm/settings/settings.h"

#include <stdlib.h>

struct errhandler errors_are_fatal, errors_abort, errors_return;
struct object file_defaults = {
    .kind = OBJECT_FILE, .predefined = true, .errhandler = &errors_return};
THREAD_LOCAL int error_in_status;

void errhandlers_predefine(void)
{
    object_predefine(&errors_are_fatal.object, OBJECT_ERRHANDLER,
                     HANDLE_BITS(MPI_ERRORS_ARE_FATAL));
    object_predefine(&errors_abort.object, OBJECT_ERRHANDLER, HANDLE_BITS(MPI_ERRORS_ABORT));
    object_predefine(&errors_return.object, OBJECT_ERRHANDLER, HANDLE_BITS(MPI_ERRORS_RETURN));
    file_defaults.handle = HANDLE_BITS(MPI_FILE_NULL);
}

struct errhandler *errhandler_initial(void)
{
    struct errhandler *const choices[] = {&errors_are_fatal, &errors_abort, &errors_return};
    return choices[setting_number(SETTING_INITIAL_ERRHANDLER)];
}

static void free_object(struct object *object)
{
    free(object);
}

int errhandler_create(enum object_kind serves, any_function *function,
                      struct errhandler **errhandler)
{
    if (!function)
        return fail(MPI_ERR_ARG, "the error handler's function is a null pointer");
    *errhandler = allocate(sizeof **errhandler);
    **errhandler = (struct errhandler){.user_references = 1,
                                       .serves = serves,
                                       .function = function,
                                       .is_fortran = call_is_from_fortran()};
    object_init(&(*errhandler)->object, OBJECT_ERRHANDLER, free_object);
    return MPI_SUCCESS;
}

static const char *plural_of(enum object_kind kind)
{
    static const char *const plurals[OBJECT_KIND_COUNT] = {[OBJECT_COMM] = "communicators",
                                                           [OBJECT_WIN] = "windows",
                                                           [OBJECT_FILE] = "files",
                                                           [OBJECT_SESSION] = "sessions"};
    return plurals[kind];
}

static int check_serves(const struct errhandler *errhandler, enum object_kind kind)
{
    if (errhandler->serves == OBJECT_NONE || errhandler->serves == kind)
        return MPI_SUCCESS;
    return fail(MPI_ERR_ERRHANDLER, "errhandler was created for %s, not for %s",
                plural_of(errhandler->serves), plural_of(kind));
}

void errhandler_attach(struct object *subject, struct errhandler *errhandler)
{
    object_retain(&errhandler->object);
    if (subject->errhandler)
        object_release(&subject->errhandler->object);
    subject->errhandler = errhandler;
}

/* Only a file's calls take the null handle. */
static struct object *or_null_file(struct object *subject)
{
    return subject ? subject : &file_defaults;
}

int errhandler_set(struct object *subject, struct errhandler *errhandler)
{
    subject = or_null_file(subject);
    int error = check_serves(errhandler, subject->kind);
    if (error)
        return error;
    errhandler_attach(subject, errhandler);
    return MPI_SUCCESS;
}

int errhandler_get(struct object *subject, struct errhandler **errhandler)
{
    *errhandler = or_null_file(subject)->errhandler;
    (*errhandler)->user_references++;
    object_retain(&(*errhandler)->object);
    return MPI_SUCCESS;
}

int impl_errhandler_free(struct errhandler **errhandler)
{
    struct object *object = &(*errhandler)->object;
    if (--(*errhandler)->user_references == 0)
        object_retire_handle(object);
    object_release(object);
    *errhandler = NULL;
    return MPI_SUCCESS;
}

int errhandler_blame(enum object_kind kind, struct errhandler *errhandler)
{
    if (!errhandler)
        return MPI_SUCCESS;
    int error = check_serves(errhandler, kind);
    if (error)
        return error;
    struct object *proxy = allocate(sizeof *proxy);
    object_init(proxy, OBJECT_NONE, free_object);
    errhandler_attach(proxy, errhandler);
    call_blame(proxy);
    object_release(proxy);
    return MPI_SUCCESS;
}

static uint32_t handle_for_user(struct object *subject)
{
    if (subject->kind != OBJECT_NONE)
        return subject->predefined ? subject->handle : object_handle(subject);
    bool is_session = subject->errhandler->serves == OBJECT_SESSION;
    return is_session ? HANDLE_BITS(MPI_SESSION_NULL) : HANDLE_BITS(MPI_COMM_NULL);
}

/* A Fortran handler is called the same way: it reads the low half of the handle. */
static int call_user_function(const struct errhandler *errhandler, uint32_t handle, int code)
{
    any_function *function = errhandler->function;
    intptr_t bits = handle_for_callback(errhandler->serves, handle, errhandler->is_fortran);
    if (errhandler->serves == OBJECT_COMM)
        ((MPI_Comm_errhandler_function *)function)(&(MPI_Comm){(MPI_Comm)bits}, &code);
    else if (errhandler->serves == OBJECT_WIN)
        ((MPI_Win_errhandler_function *)function)(&(MPI_Win){(MPI_Win)bits}, &code);
    else if (errhandler->serves == OBJECT_FILE)
        ((MPI_File_errhandler_function *)function)(&(MPI_File){(MPI_File)bits}, &code);
    else
        ((MPI_Session_errhandler_function *)function)(&(MPI_Session){(MPI_Session)bits}, &code);
    return code;
}

/* The handler runs as if outside the call, because it may throw or jump and never come back. */
static int run_user_handler(const struct call *call, struct object *subject, int error_code)
{
    struct errhandler errhandler = *subject->errhandler;
    uint32_t handle = handle_for_user(subject);
    struct call *interrupted = current_call;
    failure_forget();
    current_call = call->outer;
    int depth = lock_suspend();
    error_code = call_user_function(&errhandler, handle, error_code);
    lock_resume(depth);
    current_call = interrupted;
    return error_code;
}

int errhandler_run(const struct call *call, struct object *subject, int error_code)
{
    const struct errhandler *errhandler = subject ? subject->errhandler : errhandler_initial();
    if (errhandler == &errors_return)
        return error_code;
    if (subject && errhandler->function)
        return run_user_handler(call, subject, error_code);
    if (!failure_text()[0])
        describe_failure("%s", error_meaning(error_code));
    ANNOUNCE(call_failing, call);
    runtime_abort(error_code);
}

int errhandler_call(struct object *subject, int error_code)
{
    describe_failure("the program raised error %d: %s", error_code, error_meaning(error_code));
    errhandler_run(current_call, or_null_file(subject), error_code);
    failure_forget();
    return MPI_SUCCESS;
}
