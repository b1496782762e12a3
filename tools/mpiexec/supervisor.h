/* Makes sure that no process of a job outlives it, unless it went its own way with setsid() and the
 * job ended well.
 *
 * mpiexec is two processes. The one that the user started is the supervisor: it passes signals on
 * and waits. Its child, the launcher, runs the job. Both adopt orphaned descendants, and whichever
 * survives the other ends them all. Everything stays in the caller's process group. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Returns in the launcher, with `signals` blocked: those that the job should hear of, and
 * SIGCHLD. After a signal that ends the job, the launcher has `patience_seconds` to finish. */
void supervisor_start(sigset_t *signals, bool debugging, unsigned patience_seconds);

/* The signals that a job should hear of, and SIGCHLD. */
void supervisor_choose_signals(sigset_t *signals, bool debugging);

/* The signal mask that mpiexec was started with. */
const sigset_t *supervisor_original_mask(void);

bool signal_ends_job(int signal);

/* Whether the terminal sent the signal, which has then reached the whole process group. */
bool signal_reached_everyone(int signal, int code);

/* Kills and reaps every descendant. Safe in a signal handler. */
void supervisor_end_descendants(void);

/* Stragglers are the descendants that have no ancestor in another session, and are in none. */
bool supervisor_has_stragglers(void);
void supervisor_end_stragglers(void);
