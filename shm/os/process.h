/* Reaching into other processes of the same user. */
#pragma once

#include "shm/base/base.h"

/* Opens the nameless file that is `fd` in the process with that number in /proc.
 * -1 sets errno. */
int process_open_file(int number, int fd);

/* These copy from and to its private memory, which the system may forbid. */
bool process_read(int pid, void *copy, uintptr_t address, size_t bytes);
bool process_write(int pid, uintptr_t address, const void *data, size_t bytes);
