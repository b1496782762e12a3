/* Error handlers, and the way from a failed call to one. */
#pragma once

#include "lib/api/call.h"

struct errhandler {
    struct object object;
};

extern struct errhandler errors_are_fatal, errors_abort, errors_return;

/* Runs the handler that applies to the failed call. */
void errhandler_raise(const struct call *call, int error_code);
