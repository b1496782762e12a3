/* Turns the CPU time that a thread spends outside MPI into virtual time. */
#pragma once

#include "shm/base/base.h"

/* Moves the goal on by what the thread has computed, and returns that. */
int64_t computing_stop(void);

/* For the call that starts MPI: what came before does not count. */
void computing_skip(void);

/* The thread leaves MPI. */
void computing_start(void);

/* The rank's clock, inside or outside MPI. */
int64_t computing_read_clock(void);

/* What so much of this machine's CPU time is worth on the cluster. */
int64_t computing_worth(int64_t cpu_time);
