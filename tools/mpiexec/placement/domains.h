/* Gives each rank a cache domain before any starts, so that all know who is near without asking. */
#pragma once

#include "shm/job/job.h"

#include <sched.h>

/* `bindings` has each rank's CPUs, or is NULL. Ranks that are not bound move to their domains as
 * they join the job. */
void domains_record(struct job *job, const cpu_set_t *bindings);
