/* One-sided communication.
 *
 * An operation really happens in its call. What is simulated is when its origin learns that it is
 * done, and the signals by which posts, completes and locks pass from one rank to another. */
#pragma once

#include "lib/object/call.h"

void windows_listen(void);

/* These go around a call, once the rank has caught up. The second is for one that succeeded. */
void windows_before(const struct call *call);
void windows_after(const struct call *call);
