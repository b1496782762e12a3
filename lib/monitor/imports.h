/* What the dynamic symbols of the loaded code say that the program may do. */
#pragma once

#include <stdbool.h>

/* Whether any code but MPI's own names MPI_Session_init, in C or Fortran. Call under the lock. */
bool program_may_start_sessions(void);
