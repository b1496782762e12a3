/* Which jobs are connected, so that mpiexec can tell whom a failure concerns.
 *
 * A process is tied to another job while it has a communicator or group with a member of that job.
 * A spawned job is also tied to its parent, by `parent_id`, from its start until they disconnect.
 */
#pragma once

#include "shm/job/job.h"

enum { TIES_PER_PROCESS = JOB_MAX_LANES - JOB_MAX_RANKS };

/* Only the rank itself may call these. */
void ties_add(struct segment *own, int rank, uint64_t job_id);
void ties_remove(struct segment *own, int rank, uint64_t job_id);

/* These go around a disconnect from another job, during which the rank's ties are out of date. */
void ties_begin_parting(struct segment *own, int rank);
void ties_end_parting(struct segment *own, int rank);
bool ties_are_parting(struct segment *segment, int rank);

/* Call when members of both jobs have finished MPI_Comm_disconnect. */
void ties_part(struct job *one, struct job *other);

/* Fills in the jobs that a rank is tied to, or was when it ended, and returns how many. */
int ties_read(struct segment *segment, int rank, uint64_t job_ids[TIES_PER_PROCESS]);
