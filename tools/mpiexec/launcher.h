/* The launcher's event loop, which runs a job from start to end. These return its exit status. */
#pragma once

#include "tools/mpiexec/plan/plan.h"

int launcher_run(const struct plan *plan);

/* Runs the worlds that a program without mpiexec spawns. See shm/job/singleton.h. */
int launcher_serve(const struct plan *plan, int listener, int singleton);
