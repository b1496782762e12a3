/* Checks that a buffer stays within its heap block, variable or stack frame. */
#pragma once

#include "lib/check/visit.h"
#include "lib/inspect/sides.h"
#include "shm/checked.h"

/* `declaration` may be NULL. */
void bounds_check(const struct visit *visit, const struct side *side,
                  const struct declaration *declaration);

/* How many bytes its object has from the side's base on, as far as that is known. */
int64_t bounds_room(const struct visit *visit, const struct side *side,
                    const struct declaration *declaration);
