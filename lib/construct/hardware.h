/* The parts of the machine that this process is confined to, by its affinity mask. */
#pragma once

#include "shm/os/cpus.h"

/* The names are hwloc's, such as "hwloc://Core", because programs ask for those. */
const char *hardware_level_name(enum hardware_level level);

/* Ignores letter case and the part up to "://". Gives HARDWARE_LEVEL_COUNT for an unknown name. */
enum hardware_level hardware_level_named(const char *name);

/* The first CPU of the one part at this level that holds all of ours, or MPI_UNDEFINED. */
int hardware_part(enum hardware_level level);
