/* What the calls that synchronize a window complete, and which order they give. A fence gives its
 * order as a collective. */
#pragma once

#include "lib/race/windows.h"

/* The first comes before the call, which may let another rank in, and the second after success. */
void epochs_enter(struct raced_window *window, const struct call *call);
void epochs_leave(struct raced_window *window, const struct call *call);
