/* The other jobs whose segments this process has mapped.
 *
 * A launcher ends all of its worlds when one fails. Nobody would tell us about a job with another
 * launcher, so a thread looks in on each of those, and ends this process if it has failed. */
#pragma once

#include "shm/segment.h"

/* Maps job `id`, which process `pid` has open as `fd`, or finds it mapped. Returns a counted
 * reference, or NULL after describing the failure. */
struct segment *foreign_job_open(uint64_t id, int pid, int fd);

void foreign_job_retain(struct segment *segment);
void foreign_job_release(struct segment *segment);

/* For when MPI has ended, and the others' fate no longer matters. */
void foreign_jobs_stop_watching(void);
