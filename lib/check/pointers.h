/* Compares the C type of a buffer with its datatype. */
#pragma once

#include "lib/check/visit.h"
#include "lib/inspect/sides.h"
#include "shm/checked.h"

void pointers_check(const struct visit *visit, const struct side *side,
                    const struct declaration *declaration);
