/* The general way of an operation: check it, find the target's memory, and do it or send it. */
#pragma once

#include "lib/rma/access.h"
#include "lib/rma/window.h"

/* An operation as the user gave it. A buffer that it has no use for has a NULL type. */
struct operation {
    struct action action;
    struct buffer operand, result;
    struct buffer target; /* with no base */
    int rank;
    int64_t displacement;
};

/* Writes nothing if it fails. */
int operation_start(struct win *win, const struct operation *operation);
