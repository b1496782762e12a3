/* Serves the requests of shm/job/spawn.h, which arrive on the sockets of the job directory. */
#pragma once

#include "tools/mpiexec/events.h"
#include "tools/mpiexec/plan/plan.h"

/* Keeps `plan`. */
void spawn_service_start(const struct plan *plan);

/* The `ready` function of a listening socket. */
void spawn_service_accept(struct watch *listener);
