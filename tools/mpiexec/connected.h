/* Jobs that are connected, directly or through others, fail together. See shm/job/connections.h. */
#pragma once

#include "tools/mpiexec/world.h"

struct job_set {
    uint64_t *job_ids; /* not only of our running worlds */
    int count;
};

/* The set includes the job itself. */
struct job_set jobs_connected_to(uint64_t job_id);

bool job_set_has(const struct job_set *connected, uint64_t job_id);
void job_set_free(struct job_set *connected);

/* Whether a rank is on its way through MPI_Comm_disconnect, which a failed one may have left. */
bool connections_are_changing(void);
