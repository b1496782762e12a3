/* Other processes of the same user. Ids are those of the caller's PID namespace, though /proc may
 * have been mounted for an outer one. */
#pragma once

#include "shm/base/base.h"

/* The name of the process's folder in /proc, or 0 if it has none. */
int process_number(int pid);

/* Opens the nameless file that is `fd` in the process with that number. -1 sets errno. */
int process_open_file(int number, int fd);

/* Copies from its private memory, which the system may forbid. */
bool process_read(int pid, void *copy, uintptr_t address, size_t bytes);

/* The variables that it started with, each with its NUL, as far as they fit. Returns the length. */
size_t process_environment(int pid, char *text, size_t capacity);

/* 0 if it is not known. */
int process_parent(int pid);

/* By a signal or a debugger. */
bool process_is_stopped(int pid);

/* How many threads the program had at one instant during this call, apart from those of the
 * library and the kernel, which were asleep. Returns 0 if that cannot be said: a thread is stopped,
 * one of those others is awake, or threads come and go. */
int process_count_program_threads(int pid);
