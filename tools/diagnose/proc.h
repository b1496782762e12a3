/* What /proc says about other processes. Ids are those of the caller's PID namespace, though /proc
 * may have been mounted for an outer one. */
#pragma once

#include "shm/os/process.h"

/* The name of the process's folder in /proc, or 0 if it has none. */
int process_number(int pid);

/* The variables that it started with, each with its NUL, as far as they fit. Returns the length. */
size_t process_environment(int pid, char *text, size_t capacity);

/* 0 if it is not known. */
int process_parent(int pid);

/* By a signal or a debugger. */
bool process_is_stopped(int pid);

struct thread_status {
    char state;               /* as ps shows it, or 0 if the thread is gone */
    bool is_helper;           /* of the library's, or of the kernel's */
    int parent, thread_count; /* of its process */
    uint64_t started_at;
};

/* Both are named by their folders in /proc. */
struct thread_status process_thread_status(int process, int thread);

static inline bool thread_is_stopped(struct thread_status status)
{
    return status.state == 'T' || status.state == 't';
}
