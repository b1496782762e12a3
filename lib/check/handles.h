/* Follows the handles that calls give out: requests from start to completion, with their
 * buffers, and all others until they are freed. */
#pragma once

#include "lib/check/visit.h"

void handles_start(void);
void handles_enter(const struct visit *visit);
void handles_leave(const struct visit *visit, bool succeeded);
