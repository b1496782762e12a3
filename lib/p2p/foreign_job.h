/* The other jobs whose segments this process has mapped.
 *
 * A launcher ends its connected worlds together. Nobody would tell us about a job with another
 * launcher, so a thread looks in on each of those, and ends this process if it has failed. */
#pragma once

#include "shm/segment.h"

/* Maps job `id`, or finds it mapped. Returns a counted
 * reference, or NULL after describing the failure. */
struct segment *foreign_job_open(uint64_t id);

void foreign_job_retain(struct segment *segment);
void foreign_job_release(struct segment *segment);

/* For when MPI has ended, and the others' fate no longer matters. */
void foreign_jobs_stop_watching(void);
