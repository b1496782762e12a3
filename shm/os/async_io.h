/* Reads and writes that the kernel does in the background. liburing is loaded on first use, so
 * the library neither needs it nor pays for it at start-up. */
#pragma once

#include "shm/base/base.h"

/* Returns false if io_uring is missing, forbidden or busy. */
bool async_io_submit(int fd, bool is_write, char *data, int64_t bytes, int64_t offset, void *owner);

/* The owner of a finished transfer, or NULL. *moved may be short, and is 0 after any failure. */
void *async_io_take_finished(int64_t *moved);

/* Returns when a transfer has finished or the time is up. */
void async_io_wait(int64_t nanoseconds);

int async_io_unfinished_count(void);
