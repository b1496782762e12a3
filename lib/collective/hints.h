/* Hints that force an algorithm on one communicator.
 *
 * "ringmpi_allreduce_algorithm" and its like take an algorithm's name or "default". Once such a
 * hint is set, the communicator reports it, and lists under "ringmpi_allreduce_choices" the
 * algorithms that can run on it. */
#pragma once

#include "lib/comm/comm.h"
#include "lib/info/info.h"

/* All ranks must give the same hints. `info` may be NULL. */
void collective_take_hints(struct comm *comm, const struct info *info);
void collective_report_hints(const struct comm *comm, struct info *info);
