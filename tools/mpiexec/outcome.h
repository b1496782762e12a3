/* Decides whether a job has failed, why, and when the remaining ranks must go.
 *
 * A rank's failure ends the worlds that are connected to its own. It is the job's failure only if
 * the job that the user started is among them. */
#pragma once

#include "tools/mpiexec/world.h"

extern struct outcome {
    bool failed;
    int exit_status;  /* of the first failure */
    char *cause;      /* NULL, or a line for the user, which a job that did not fail may have too */
    bool terminating; /* the remaining ranks are to be killed, */
    int64_t kill_at;  /* by then */
    bool interrupted;
} outcome;

/* Call first. Keeps `plan`. */
void outcome_start(const struct plan *plan);

/* Notes a failure, which counts only if it is the first. Takes over `cause`, which may be NULL. */
void outcome_fail(int exit_status, char *cause);

/* Ends the job after at most `grace` nanoseconds. */
void outcome_terminate(int64_t grace);

/* Call when a rank's process has been reaped, with the status from wait(). */
void outcome_rank_ended(struct rank *rank, int status);

/* Call a few times a second. Finds what no exit status shows. */
void outcome_tick(void);

/* Call when the singleton that started this launcher has ended without MPI_Finalize. */
void outcome_singleton_failed(void);

/* Whether a rank has failed or left without MPI_Finalize, and others may yet be ended for it. */
bool outcome_is_pending(void);

/* Whether that rank is one of this world's, which must then stay open. */
bool outcome_is_open_for(const struct world *world);

/* Call these two when the job is over: the first once the ranks are gone, and the second last. */
void outcome_judge_all(void);
void outcome_settle(void);
