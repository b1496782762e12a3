/* Places ranks on pretend nodes. Which CPUs they run on does not depend on it. */
#pragma once

#include "tools/mpiexec/plan/plan.h"

/* Gives each rank of a world of `size` its node, and returns the number of nodes. Returns 0, and
 * writes nothing, if the job has no pretend nodes. */
int nodes_assign(const struct plan *plan, int size, uint16_t *node_of_rank);

/* The allocated name of one of `node_count` nodes, or of this machine if there are none. */
char *nodes_name(int node_count, int node);

/* Refuses a description of a network that came from `source` and has a mistake. */
bool nodes_accept_network(const char *source, const char *text);

/* Refuses a bad RINGMPI_NETWORK, and settings that cannot go with a good one. */
bool nodes_check_network(void);
