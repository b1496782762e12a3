#include "lib/construct/hardware.h"

#include "impl/comm.h"
#include "lib/info/info.h"

#include <string.h>
#include <strings.h>

static const char *const level_names[HARDWARE_LEVEL_COUNT] = {
    [HARDWARE_MACHINE] = "hwloc://Machine",    [HARDWARE_PACKAGE] = "hwloc://Package",
    [HARDWARE_NUMA_NODE] = "hwloc://NUMANode", [HARDWARE_L3_CACHE] = "hwloc://L3Cache",
    [HARDWARE_L2_CACHE] = "hwloc://L2Cache",   [HARDWARE_L1_CACHE] = "hwloc://L1Cache",
    [HARDWARE_CORE] = "hwloc://Core",          [HARDWARE_THREAD] = "hwloc://PU",
};

const char *hardware_level_name(enum hardware_level level)
{
    return level_names[level];
}

static const char *without_provider(const char *name)
{
    const char *separator = strstr(name, "://");
    return separator ? separator + strlen("://") : name;
}

enum hardware_level hardware_level_named(const char *name)
{
    if (strcasecmp(name, "mpi_shared_memory") == 0)
        return HARDWARE_MACHINE;
    enum hardware_level level = 0;
    while (level < HARDWARE_LEVEL_COUNT &&
           strcasecmp(without_provider(name), without_provider(level_names[level])) != 0)
        level++;
    return level;
}

int hardware_part(enum hardware_level level)
{
    if (level == HARDWARE_MACHINE)
        return 0;
    struct cpu_set ours = cpus_allowed();
    struct cpu_set part = cpus_sharing(cpu_set_first(&ours), level);
    struct cpu_set inside = cpu_set_within(ours, &part);
    bool holds_all = cpu_set_count(&inside) > 0 && cpu_set_count(&inside) == cpu_set_count(&ours);
    return holds_all ? cpu_set_first(&part) : MPI_UNDEFINED;
}

int impl_get_hw_resource_info(struct info **hw_info)
{
    *hw_info = info_create();
    for (enum hardware_level level = 0; level < HARDWARE_LEVEL_COUNT; level++)
        info_set_flag(*hw_info, level_names[level], hardware_part(level) != MPI_UNDEFINED);
    return MPI_SUCCESS;
}
