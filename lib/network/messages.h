/* Messages, those of collectives included.
 *
 * The real message goes at once, and its receiver keeps it out of sight until the simulated one
 * arrives. Matching, probes and wildcards then work as ever, and see the virtual order. A message
 * has a handshake if the real one waits for its receive. Both ends then complete with its data. */
#pragma once

#include "shm/base/base.h"

/* Sends and receives of this rank's that wait for their data. */
extern int64_t open_handshakes;

void messages_listen(void);

/* Waits until no real message is out of sight. */
void messages_await_all(void);
