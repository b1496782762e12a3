/* Notices a script that loads another MPI, which no executable showed before the job started. */
#pragma once

#include <stdint.h>

/* Call on each turn of the event loop. Warns at most once. Returns when to call again. */
int64_t mismatch_look(void);
