/* Host lists and host files, in MPICH's and Open MPI's forms. Every host that has slots must be
 * this machine. These return false with a refusal. */
#pragma once

#include "tools/mpiexec/reading/words.h"

struct hosts {
    int count;
    int slots;         /* one for a host that gives no number */
    bool states_slots; /* some host gave a number */
};

/* These add to `hosts`. */
bool hosts_read_list(const char *list, struct hosts *hosts);
bool hosts_read_file(const char *path, struct hosts *hosts);

/* The line_reader of a host file. Its context is a struct hosts. */
bool hosts_read_line(const struct words *line, void *hosts);

/* Whether "[USER@]HOST" means this machine. */
bool hosts_check(const char *host);
