/* The window memory that this process can read and write directly: its own, attached or not, and
 * all parts of a shared window. */
#pragma once

#include "lib/race/windows.h"

void memory_add_window(struct raced_window *window);
void memory_remove_window(struct raced_window *window);

/* After MPI_Win_attach and MPI_Win_detach. */
void memory_attach(struct raced_window *window, struct run range);
void memory_detach(struct raced_window *window, int64_t address);

bool memory_has_windows(void);
bool memory_is_in_window(struct run range);

/* A load or store of this rank's, from `site`. */
struct window_access local_access(shm_offset site, bool writes);

/* Records the access to whatever windows have of these bytes, and reports a race. */
void memory_access(struct window_access access, struct comb bytes);

/* A rank that raises a flag in shared memory need not call MPI before another sees it. */
void memory_raise_flag(struct run range);
