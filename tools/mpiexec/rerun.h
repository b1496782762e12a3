/* Runs one job many times, one after another. Each run is a whole mpiexec in a child process, whose
 * output is kept and which reads the same standard input as every other. */
#pragma once

#include "tools/mpiexec/plan/plan.h"

struct rerun {
    int exit_status;
    bool was_interrupted; /* by the user's signal: start no more runs, and exit with its status */
    int64_t nanoseconds;
    int outputs[CHANNEL_COUNT]; /* files with what the ranks and the launcher wrote */
};

/* Forks, calls `run_job(subject)` in the child, and waits for it. That function may change the plan
 * and the settings for its run alone, and ends with `return launcher_run(plan)`. */
struct rerun rerun_job(int (*run_job)(void *subject), void *subject);

/* Copies the run's output and errors to our own. */
void rerun_show_output(const struct rerun *run);

void rerun_close(struct rerun *run);
