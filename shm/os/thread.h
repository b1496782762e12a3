/* The library's own threads, and a fence for all of a process's. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* The names of these threads start like this. A program's threads are named after its file, and no
 * file's name has a slash. */
#define HELPER_THREAD_PREFIX "ringmpi/"

/* Starts a thread that takes none of the program's signals, or returns an error number. Seven
 * letters of `name` are kept. The deadlock detector relies on it that such a thread, once asleep,
 * ends no rank's wait until a rank wakes it, unless watch_outside_help() says so. */
int thread_try_start(pthread_t *thread, const char *name, void *(*run)(void *argument),
                     void *argument);

/* The same, but a failure ends the process with a message. */
pthread_t thread_start(const char *name, void *(*run)(void *argument), void *argument);

bool threads_can_be_fenced(void);

/* Acts as a full fence in every thread of this process. The first may take milliseconds. */
void threads_fence(void);
