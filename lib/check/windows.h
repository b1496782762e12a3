/* Checks that a window has memory, and that the type signatures of RMA operations match. */
#pragma once

#include "lib/check/visit.h"

void windows_leave(const struct visit *visit);
