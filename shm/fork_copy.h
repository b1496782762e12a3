/* Gives a forked child its own copy of the memory that the program holds in a segment.
 *
 * The child maps the segment privately and writes to each of the program's pages, which copies it.
 * Until then it would see the parent's later writes, so fork() does not return in the parent. A
 * long copy runs in a thread beside the child, so a child that soon calls exec or exits pays for
 * little of it. Only the job table stays shared. system(), posix_spawn() and vfork() run none of
 * this. */
#pragma once

#include "shm/base/list.h"
#include "shm/segment.h"

/* All zeros is none. */
struct copied_range {
    struct list link;
    struct segment *segment;
    char *start;
    size_t bytes;
};

void fork_copy_watch_forks(void);

/* `range` must stay where it is until it is removed. Doing either twice does nothing. */
void fork_copy_add(struct copied_range *range, struct segment *segment, void *start, size_t bytes);
void fork_copy_remove(struct copied_range *range);
