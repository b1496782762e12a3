/* Runs gdb on a process, and waits for it to end. Both functions
 * return false with errno set if it cannot be started. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Shows the stack, and leaves the rest to the user, on this process's standard streams. */
bool gdb_attach(int pid);

/* Of every thread. The process stands still meanwhile. */
bool gdb_print_stacks(FILE *out, int pid, int indent);
