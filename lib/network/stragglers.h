/* A rank outside MPI holds the horizon back, and cannot say how far it has got. So a rank that
 * waits for news asks the kernel how long it has computed, and raises its bound. If that does not
 * help for long, the straggler may itself be waiting, by other means than MPI, and is left behind.
 */
#pragma once

/* Call now and then while waiting for news. */
void stragglers_look(void);
