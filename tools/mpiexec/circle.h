/* A job's circle is itself and all jobs that are connected to it, directly or through others.
 * They fail together. See shm/ties.h. */
#pragma once

#include "tools/mpiexec/world.h"

struct circle {
    uint64_t *job_ids; /* not only of our running worlds */
    int count;
};

struct circle circle_of(uint64_t job_id);
bool circle_has(const struct circle *circle, uint64_t job_id);
void circle_free(struct circle *circle);

/* Whether the job has a parent or child, and nobody has finished disconnecting from that one. */
bool job_has_kin(uint64_t job_id);

bool rank_has_ties(const struct rank *rank);
