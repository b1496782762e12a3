/* Gathers interleaved accesses into large requests, through a ring of windows in the segment.
 *
 * A window mirrors an aligned stretch of the file. Every rank visits every window in order, and
 * copies its own bytes straight between the window and its memory. A rank with nothing to copy
 * makes the system call, so copying and file traffic overlap, with no barrier and no fixed
 * aggregator. Windows are numbered through all accesses of one open file. */
#pragma once

#include "lib/io/access.h"

/* Every rank passes the same stretch of the file. */
void staging_begin(struct access *access, int64_t start, int64_t end);

/* Does one window's worth of work, or returns false if it must wait for another rank. */
bool staging_step(struct access *access);

bool staging_is_done(const struct access *access);

/* Takes on any error of the rank that did the writing. */
void staging_end(struct access *access);

/* For one rank to call, once no rank uses the file. */
void staging_free(struct file *file);
