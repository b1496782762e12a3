/* Messages, those of collectives included.
 *
 * The real message goes at once, and its receiver keeps it out of sight until the simulated one
 * arrives. Matching, probes and wildcards then work as ever, and see the virtual order. A message
 * has a handshake if the real one waits for its receive. Both ends then complete with its data. */
#pragma once

#include "shm/base/base.h"

/* Whether news may make this rank act, with no call of the program's. */
bool messages_are_open(void);

void messages_listen(void);

/* Waits until no real message is out of sight. */
void messages_await_all(void);
