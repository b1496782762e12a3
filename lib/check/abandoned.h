/* A rank may free the request of a receive, if it learns in another way that the message has come.
 * One that hears from nobody between MPI_Irecv and MPI_Finalize cannot have. */
#pragma once

#include "lib/check/visit.h"

/* Call after each call that succeeded. */
void abandoned_leave(const struct visit *visit);

void abandoned_start(void);
