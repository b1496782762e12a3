/* What mpiexec says before a job starts, if flags ask for it. */
#pragma once

#include "tools/mpiexec/plan/plan.h"

/* Prints on standard error, and writes the file of --report-pid. Returns false with a refusal. */
bool display_plan(const struct plan *plan);
