/* Error handlers. */
#pragma once

#include "lib/object/call.h"

struct errhandler {
    struct object object;
    int64_t user_references; /* the handle lasts while the user has any */
    enum object_kind serves; /* OBJECT_NONE for a predefined one, which serves every kind */
    any_function *function;
    bool is_fortran;
};

extern struct errhandler errors_are_fatal, errors_abort, errors_return;

/* Stands for MPI_FILE_NULL, whose handler new files inherit. */
extern struct object file_defaults;

void errhandlers_predefine(void);

/* Applies outside the world model, and is the first handler of the predefined communicators. */
struct errhandler *errhandler_initial(void);

/* The bodies of MPI_*_create_errhandler, _set_errhandler, _get_errhandler and _call_errhandler. */
int errhandler_create(enum object_kind serves, any_function *function,
                      struct errhandler **errhandler);
int errhandler_set(struct object *subject, struct errhandler *errhandler);
int errhandler_get(struct object *subject, struct errhandler **errhandler);
int errhandler_call(struct object *subject, int error_code);

/* Gives a new object its first handler. object_destroy() lets go of it. */
void errhandler_attach(struct object *subject, struct errhandler *errhandler);

/* Sends the current call's failure to a handler that was passed for an object yet to be made.
 * Fails if the handler does not serve that kind. Does nothing for NULL. */
int errhandler_blame(enum object_kind kind, struct errhandler *errhandler);

/* A call that fails with MPI_ERR_IN_STATUS sets this to the code that its handler is to get. */
extern THREAD_LOCAL int error_in_status;

/* Runs the handler of `subject`, or the initial one for NULL. Returns the code as it left it. */
int errhandler_run(const struct call *call, struct object *subject, int error_code);
