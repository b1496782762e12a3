/* Warns of a receive from MPI_ANY_SOURCE that could have matched another sender.
 *
 * A process's horizon is the time of the latest such match, anywhere, that can have influenced
 * it. Messages carry their sender's horizon. One that was sent with a horizon before a match did
 * not depend on that match, so with other timing it could have come first. */
#pragma once

#include "lib/check/visit.h"
#include "lib/inspect/proxy.h"

int64_t races_horizon(void);

/* Moves the horizon up to `time`. */
void races_learn(int64_t time);

void races_received(const struct proxy *receive, const struct site *sender_site);
void races_leave(const struct visit *visit);
