/* Puts, gets and accumulates. Each is recorded before it is done, so that whoever sees its data
 * also finds its record, and a race is reported only once the call has passed its own checks. */
#pragma once

#include "lib/race/windows.h"

void operation_enter(struct raced_window *window, const struct call *call);
void operation_leave(struct raced_window *window, const struct call *call, bool succeeded);
