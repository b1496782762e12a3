/* A job's circle is itself and all jobs that are connected to it, directly or through others.
 * They fail together. See shm/job/ties.h. */
#pragma once

#include "tools/mpiexec/world.h"

struct circle {
    uint64_t *job_ids; /* not only of our running worlds */
    int count;
};

struct circle circle_of(uint64_t job_id);
bool circle_has(const struct circle *circle, uint64_t job_id);
void circle_free(struct circle *circle);

/* Whether a rank is on its way through MPI_Comm_disconnect, which a failed one may have left. */
bool circles_are_changing(void);
