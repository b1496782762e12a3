/* The parts of the machine, from hwloc, which is loaded only when one of these is called. */
#pragma once

#include <sched.h>
#include <stdbool.h>

enum level {
    LEVEL_NONE,
    LEVEL_THREAD,
    LEVEL_CORE,
    LEVEL_L1,
    LEVEL_L2,
    LEVEL_L3,
    LEVEL_NUMA,
    LEVEL_PACKAGE,
    LEVEL_MACHINE,
};

struct parts {
    cpu_set_t *cpus; /* allocated */
    int count;
};

/* The inherited CPU mask. */
cpu_set_t topology_allowed_cpus(void);

/* The parts at a level, cut down to the inherited CPU mask. There is at least one. Without hwloc
 * each CPU counts as a core, and the levels from L3 up have one part. */
struct parts topology_parts(enum level level);
int topology_count(enum level level);

const char *level_name(enum level level);

void parts_add(struct parts *parts, const cpu_set_t *cpus);
cpu_set_t parts_union(struct parts parts);

/* A copy, cut down to `cpus`, without the parts of which that leaves nothing. */
struct parts parts_within(struct parts parts, const cpu_set_t *cpus);

bool cpus_overlap(const cpu_set_t *one, const cpu_set_t *other);
