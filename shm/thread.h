/* The library's own threads. */
#pragma once

#include <pthread.h>

/* Starts a thread that takes none of the program's signals, or ends the process with a message.
 * `name` starts with "ringmpi-", which tells the deadlock detector that it is not the user's. */
pthread_t thread_start(const char *name, void *(*run)(void *argument), void *argument);
