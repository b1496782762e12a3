/* Which process is a rank. The kernel keeps the answer, because a process id that a rank wrote
 * down would name another process in another PID namespace, or once the rank has ended.
 *
 * The holder of slot R has a record lock on byte R of the segment's file. The kernel gives each
 * asker the holder's id in the asker's own namespace, drops the lock when the holder ends or runs
 * another program, and gives it to no forked child. It also drops it when the holder closes any
 * descriptor of that file, so a rank must never close a second one. */
#pragma once

#include "shm/job/job.h"

enum {
    SLOT_VACANT = 0,
    SLOT_HIDDEN = -1, /* held by a process that has no id in this namespace */
};

/* A slot can be claimed only once. Returns false with errno set, to EAGAIN if another came first.
 */
bool slot_claim(struct segment *segment, int rank);

/* The holder's process id, or one of the above. */
int slot_holder(const struct segment *segment, int rank);

/* Does nothing unless the slot has a holder that this process can see. */
void slot_signal(const struct segment *segment, int rank, int signal);
