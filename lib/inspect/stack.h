/* Walks this thread's stack. Nothing here allocates, so a signal handler may use it. */
#pragma once

#include "shm/job/site.h"

enum { MAX_FRAMES = 48 };

struct frames {
    int count;
    uintptr_t returns[MAX_FRAMES];      /* the addresses at which the frames go on */
    const uintptr_t *slots[MAX_FRAMES]; /* where x86-64 keeps each of those */
};

/* Starts with the frame that `caller` lies in, or for NULL with the one that a signal interrupted.
 */
void stack_walk(struct frames *frames, const void *caller);

/* For a stack that is as deep as when it was walked: whether it is sure to have the same frames.
 * This costs a load for each, where a walk costs about a microsecond. */
bool stack_is_unchanged(const struct frames *frames);

/* In the form that shm/job/site.h describes. Unless `script` is NULL or empty, its lines take the
 * place of the frames from the interpreter's on. */
void stack_write(char stack[STACK_BYTES], const struct frames *frames, const char *script);
