/* A rank's part in --explore and --replay: it follows the script of shm/job/exploration.h.
 *
 * Choices wait for a round of lib/steer/steer.h, so a run depends on its script alone. Sends and
 * collectives wait for their partners, which shows the deadlocks that buffering hides. Causality is
 * tracked as if they did not, which shows the options that buffering opens. */
#pragma once

/* Does nothing unless mpiexec gave the job a script. */
void explore_start(void);
