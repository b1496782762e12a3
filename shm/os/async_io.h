/* Reads and writes that the kernel does in the background. liburing is loaded on first use, so
 * the library neither needs it nor pays for it at start-up. */
#pragma once

#include "shm/base/base.h"

enum { ASYNC_IO_MOST_UNFINISHED = 64 };

/* Returns false if io_uring is missing or forbidden. */
bool async_io_submit(int fd, bool is_write, char *data, int64_t bytes, int64_t offset, void *owner);

/* Waits at most that long, and returns the owner of a finished transfer, or NULL. Call only after a
 * submission. *moved may be short, and is 0 after any failure. */
void *async_io_take_finished(int64_t *moved, int64_t nanoseconds);
