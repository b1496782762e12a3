/* In which order ranks take a window's locks, and fetch from it atomically.
 *
 * Each such call has a *turn*, which it takes now, or later: after the next turn that conflicts.
 * Later is an option if a turn that conflicts came after it and does not depend on it. */
#pragma once

#include "lib/object/call.h"

/* Holds the call until it is its turn. */
void turns_enter(const struct call *call);
