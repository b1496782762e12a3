/* Where the ranks' standard output and standard error go. */
#pragma once

#include "tools/mpiexec/plan/plan.h"

/* Keeps `options`. Returns false with a refusal. */
bool output_start(const struct output_options *options);

/* Fills in descriptors for a rank to write to, which the caller closes, or refuses. The two
 * may be the same. */
bool output_open(int world, int rank, int fds[CHANNEL_COUNT]);

/* Call on each turn of the event loop. Returns when it must be called again. */
int64_t output_keep_moving(void);

/* Whether any process still holds a rank's pipe. */
bool output_is_open(void);

/* Prints lines on standard error, after all that the ranks have written so far. */
void output_say(const char *lines);

/* Writes out what is left. Returns 0, or the error with which writing failed. It reports any
 * but EPIPE. */
int output_finish(void);
