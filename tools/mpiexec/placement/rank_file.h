/* Open MPI's rank files, with lines such as "rank 0=localhost slot=1:0-2". */
#pragma once

#include "tools/mpiexec/placement/placement.h"
#include "tools/mpiexec/reading/words.h"

struct rank_file {
    int size;            /* lines for later ranks may name any host and core */
    int rank_count;      /* one more than the last rank that has a line */
    cpu_set_t *bindings; /* for `size` ranks; empty for one that has no line */
    enum level cpu_level;
    struct parts cores, sockets;
};

/* Reads the placement's file for a job of `size` ranks, or refuses. Call rank_file_free() either
 * way. */
bool rank_file_read(struct rank_file *file, const struct placement *placement, int size);
void rank_file_free(struct rank_file *file);

/* The parts of rank_file_read(). The line_reader's context is the file. */
void rank_file_init(struct rank_file *file, enum level cpu_level, int size);
bool rank_file_read_line(const struct words *line, void *file);
