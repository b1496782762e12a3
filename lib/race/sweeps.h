/* The loads and stores of window memory, which a program built with mpicc --check tells of.
 *
 * A rank's clock stands still between MPI calls. So they are gathered into sweeps, one for each
 * instruction that steps evenly through memory, and compared with the history at the next call. */
#pragma once

#include "dtype/dtype.h"
#include "lib/object/call.h"

/* These do nothing in a program that is not checked. */
void sweeps_watch(struct run range);
void sweeps_forget(struct run range);

/* Before the call changes the clock: at its start, and at its end for other threads' touches. */
void sweeps_settle(const struct call *call);
