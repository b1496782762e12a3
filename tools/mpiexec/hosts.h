/* Host lists and host files, in MPICH's and Open MPI's forms. Every host must be this machine. */
#pragma once

#include "shm/words.h"

/* These add the slots that the hosts offer to `*slots`, or refuse. */
bool hosts_read_list(const char *list, int *slots);
bool hosts_read_file(const char *path, int *slots);

/* The line_reader of a host file. Its context is the `int` that counts slots. */
bool hosts_read_line(const struct words *line, void *slots);
