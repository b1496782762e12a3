/* Which jobs are connected, so that mpiexec can tell whom a failure concerns.
 *
 * A process is connected to a job while it has a communicator or group with a member of it. A
 * spawned job is also connected to its parent, by `parent_id`, until they disconnect. */
#pragma once

#include "shm/job/job.h"

enum { CONNECTIONS_PER_PROCESS = JOB_MAX_LANES - JOB_MAX_RANKS };

/* Only the rank itself may call these. */
void connections_add(struct segment *own, int rank, uint64_t job_id);
void connections_remove(struct segment *own, int rank, uint64_t job_id);

/* These go around a disconnect from another job, during which the rank's list is out of date. */
void connections_begin_disconnect(struct segment *own, int rank);
void connections_end_disconnect(struct segment *own, int rank);
bool connections_are_in_disconnect(struct segment *segment, int rank);

/* Call when members of both jobs have finished MPI_Comm_disconnect. */
void connections_end_parenthood(struct job *one, struct job *other);

/* Fills in the jobs that a rank is connected to, or was when it ended, and returns how many. */
int connections_read(struct segment *segment, int rank, uint64_t job_ids[CONNECTIONS_PER_PROCESS]);
