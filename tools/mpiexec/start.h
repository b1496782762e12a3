/* Starts the ranks of a world. */
#pragma once

#include "tools/mpiexec/invocation.h"
#include "tools/mpiexec/world.h"

/* Starts the plan's own application, or with `origin` one that job `parent_id` spawns. Returns NULL
 * with a refusal, and then leaves no rank running. */
struct world *start_world(const struct plan *plan, const struct application *application,
                          const struct origin *origin, uint64_t parent_id);
