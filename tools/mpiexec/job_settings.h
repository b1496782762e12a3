/* The RINGMPI_ settings that flags give, as they concern the job as a whole. */
#pragma once

#include "tools/mpiexec/plan/plan.h"

/* Gives all programs a world-wide setting that one of them has, and has the launcher obey those
 * that are for all, such as the one for deadlock detection. */
void job_settings_adopt(struct plan *plan);
