/* What /proc says about a process. Ids are those of the caller's PID namespace, though /proc may
 * have been mounted for an outer one. */
#pragma once

#include <stdbool.h>

/* The name of the process's folder in /proc, or 0 if it has none. */
int proc_number(int pid);

/* 0 if it is not known. */
int proc_parent(int pid);

/* By a signal or a debugger. */
bool proc_is_stopped(int pid);

/* How many threads the program had at one instant during this call, apart from those of the
 * library and the kernel, which were asleep. Returns 0 if that cannot be said: a thread is stopped,
 * one of those others is awake, or threads come and go. */
int proc_count_program_threads(int pid);
