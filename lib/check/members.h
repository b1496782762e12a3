/* Compares a datatype of several basic types with the structure that its buffer points to. */
#pragma once

#include "lib/check/visit.h"
#include "lib/inspect/sides.h"
#include "shm/checked.h"

void members_check(const struct visit *visit, const struct side *side,
                   const struct declaration *declaration);
