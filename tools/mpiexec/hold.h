/* --hold: keeps the ranks in MPI_Init, so that a debugger can attach. A rank that is to be held
 * sends a finding, and gets no reply until it may go on. */
#pragma once

#include "tools/mpiexec/world.h"

/* Keeps a copy of the connection. */
void hold_rank(const struct rank *rank, int connection);

/* Call on each turn of the event loop. Returns when it must be called again. */
int64_t hold_look(void);
