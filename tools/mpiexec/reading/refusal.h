/* Why something that the user asked for cannot be done. */
#pragma once

#include "shm/base/base.h"

enum { EXIT_USAGE = 2, EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

/* These describe the cause where it is first known, and are false. The arguments may include
 * refusal_text(). */
#define refuse(...) refuse_with(EXIT_USAGE, __VA_ARGS__)
#define refuse_with(status, ...) (refusal_set(status, __VA_ARGS__), false)
void refusal_set(int exit_status, const char *format, ...) PRINTF_LIKE(2);

const char *refusal_text(void);
int refusal_status(void);

/* Prints the refusal under the command's name, and returns its exit status. */
int refusal_report(void);
