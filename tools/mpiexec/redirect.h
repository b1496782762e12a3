/* Makes a program that was built against a compatible MPI load RingMPI instead.
 *
 * The audit module does that, since LD_LIBRARY_PATH would lose to an RPATH or a full path. */
#pragma once

#include "tools/mpiexec/invocation.h"

/* Adjusts the invocation's environment. */
void redirect_libraries(struct invocation *invocation, enum abi stated);
