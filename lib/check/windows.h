/* Checks RMA operations: their buffers, their type signatures, and that none conflict. */
#pragma once

#include "lib/check/visit.h"

void windows_enter(struct visit *visit);
void windows_leave(const struct visit *visit);
