/* --map-by and --bind-to: ranks are dealt out over domains, and bound to units within them. */
#pragma once

#include "tools/mpiexec/topology.h"

#include <stdbool.h>

struct placement {
    enum level domain, unit;
    int ranks_per_domain; /* 0 deals one at a time */
    int units_per_rank;   /* 0 means 1 */
    bool never_bind;
    bool report;
    int *listed_cpus; /* for `user:`, one for each rank in turn */
    int listed_count;
};

/* These read a flag's value, or refuse. */
bool placement_read_map(struct placement *placement, const char *text);
bool placement_read_binding(struct placement *placement, const char *text);

int placement_domain_count(const struct placement *placement);

/* An allocated CPU set for each rank, or NULL if ranks are not to be bound. */
cpu_set_t *placement_assign(const struct placement *placement, int size);

/* Prints a line for each rank on standard error. */
void placement_report(const cpu_set_t *bindings, int size);
