/* The library's own threads, and a fence for all of a process's. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread that takes none of the program's signals, or returns an error number.
 * `name` starts with "ringmpi-", which tells the deadlock detector that it is not the user's. */
int thread_try_start(pthread_t *thread, const char *name, void *(*run)(void *argument),
                     void *argument);

/* The same, but a failure ends the process with a message. */
pthread_t thread_start(const char *name, void *(*run)(void *argument), void *argument);

bool threads_can_be_fenced(void);

/* Acts as a full fence in every thread of this process. The first may take milliseconds. */
void threads_fence(void);
