/* mpiexec --scale: runs a job at each of several sizes, and tells how its time changes. */
#pragma once

#include "tools/mpiexec/plan/plan.h"

/* Returns the exit status. A run that fails ends the study, which reports the runs before it. */
int scale_run(struct plan *plan);
