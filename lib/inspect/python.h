/* The frames of a Python script that calls MPI. This needs CPython 3.9 or later. */
#pragma once

#include "shm/job/site.h"

/* An address in the interpreter's own code, or NULL if this thread runs no script. */
const void *python_interpreter(void);

/* Whether python_write_stack() is sure not to wait for another thread. */
bool python_is_free(void);

/* For a thread that runs a script. Takes the interpreter's lock, so hold no other. */
void python_write_stack(char script[STACK_BYTES]);
