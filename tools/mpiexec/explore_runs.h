/* --explore and --replay. */
#pragma once

#include "tools/mpiexec/plan/plan.h"

/* Whether the settings ask for either. */
bool explore_is_wanted(void);

/* Returns the exit status. */
int explore_run(struct plan *plan);
