/* The parts of the machine, from hwloc, which is loaded only when one of these is called. */
#pragma once

#include <sched.h>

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
    int count;       /* at least 1 */
};

/* The parts at a level, cut down to the inherited CPU mask. Without hwloc each CPU counts as a
 * core, and the levels from L3 up have one part. */
struct parts topology_parts(enum level level);
