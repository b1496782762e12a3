/* Fails a job whose ranks start another MPI where the audit module cannot stop them: in a static
 * program, or behind a script that clears the environment. */
#pragma once

#include "tools/mpiexec/reading/words.h"

/* Call for a program that might. Adds to its environment. */
void mismatch_expect(struct words *environment);

/* Call on each turn of the event loop. Returns when to call again. */
int64_t mismatch_look(void);
