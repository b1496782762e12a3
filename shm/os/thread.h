/* The library's own threads, and fences that one thread runs for others. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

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

/* The thread goes on if it takes longer. */
void thread_join_within(pthread_t thread, int seconds);

/* A number, never 0, by which other processes can ask for the calling thread. */
int thread_id(void);
bool thread_exists(int pid, int id);

struct thread_usage {
    int64_t cpu_time; /* in nanoseconds, rounded down to the kernel's ticks */
    bool is_runnable;
};

/* All zeros if the kernel does not tell. */
struct thread_usage thread_usage(int pid, int id);

/* False only if this process is known to have one thread. */
bool threads_may_exist(void);

bool threads_can_be_fenced(void);

/* Acts as a full fence in every thread of this process. The first may take milliseconds. */
void threads_fence(void);

/* Acts as a full fence in every thread of each process for which the first has returned true. */
bool process_accept_fences(void);
void processes_fence(void);
