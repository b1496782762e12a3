/* Checks that the members of a communicator agree on each collective.
 *
 * In a round, each member tells a leader what it calls, and the leader compares and answers. A
 * blocking call waits for the answer, so no rank leaves it before all have entered. */
#pragma once

#include "lib/check/visit.h"

void collectives_start(void);
void collectives_enter(struct visit *visit);

/* Sets the visit's `round` if the call started a nonblocking collective. */
void collectives_leave(struct visit *visit);

/* That of the blocking call whose round this thread waits for, or NULL. */
const struct comm *collectives_awaited_comm(void);

void round_wait(struct round *round);
void round_release(struct round *round);
