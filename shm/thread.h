/* The library's own threads. */
#pragma once

#include <pthread.h>

/* Starts a thread that takes none of the program's signals, or returns an error number.
 * `name` starts with "ringmpi-", which tells the deadlock detector that it is not the user's. */
int thread_try_start(pthread_t *thread, const char *name, void *(*run)(void *argument),
                     void *argument);

/* The same, but a failure ends the process with a message. */
pthread_t thread_start(const char *name, void *(*run)(void *argument), void *argument);
