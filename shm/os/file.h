/* The storage and locks of files, on disk or in memory. All return false with errno set. */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>

/* Gives a range its storage without reading it. The file system may not know how. */
bool file_reserve(int fd, int64_t offset, int64_t bytes);

/* Takes a range's storage away, so that it reads as zeros. */
bool file_discard(int fd, int64_t offset, int64_t bytes);

/* Finds the first range from *start on that has no storage. The last one ends at INT64_MAX. */
bool file_next_hole(int fd, int64_t *start, int64_t *end);

/* Like F_GETLK, but it also sees the caller's own locks. */
bool file_find_lock(int fd, struct flock *lock);
