/* Which requests a wait or test returns. */
#pragma once

#include "lib/object/call.h"

/* Holds the call until that is chosen, and hides the other requests from it. */
void requests_enter(const struct call *call);
void requests_leave(const struct call *call);
