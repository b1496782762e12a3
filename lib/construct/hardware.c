#include "lib/construct/hardware.h"

#include "impl/comm.h"
#include "lib/info/info.h"

#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    const char *cpu_list; /* a pattern for the file, in a CPU's folder, that lists its fellows */
    int cache_level;
} levels[HARDWARE_LEVEL_COUNT] = {
    [HARDWARE_MACHINE] = {"hwloc://Machine", NULL, 0},
    [HARDWARE_PACKAGE] = {"hwloc://Package", "topology/core_siblings_list", 0},
    [HARDWARE_NUMA_NODE] = {"hwloc://NUMANode", "node*/cpulist", 0},
    [HARDWARE_L3_CACHE] = {"hwloc://L3Cache", "cache/index*/shared_cpu_list", 3},
    [HARDWARE_L2_CACHE] = {"hwloc://L2Cache", "cache/index*/shared_cpu_list", 2},
    [HARDWARE_L1_CACHE] = {"hwloc://L1Cache", "cache/index*/shared_cpu_list", 1},
    [HARDWARE_CORE] = {"hwloc://Core", "topology/thread_siblings_list", 0},
    [HARDWARE_THREAD] = {"hwloc://PU", NULL, 0},
};

const char *hardware_level_name(enum hardware_level level)
{
    return levels[level].name;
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
           strcasecmp(without_provider(name), without_provider(levels[level].name)) != 0)
        level++;
    return level;
}

/* Reads a list such as "0-3,8". A missing file is an empty one. */
static cpu_set_t read_number_list(const char *path)
{
    cpu_set_t numbers;
    CPU_ZERO(&numbers);
    FILE *file = fopen(path, "re");
    int first;
    int last;
    int found;
    while (file && (found = fscanf(file, "%d-%d", &first, &last)) > 0) {
        for (int number = first; number <= (found == 2 ? last : first); number++)
            CPU_SET(number, &numbers);
        fgetc(file);
    }
    if (file)
        fclose(file);
    return numbers;
}

static int first_of(const cpu_set_t *numbers)
{
    for (int number = 0; number < CPU_SETSIZE; number++)
        if (CPU_ISSET(number, numbers))
            return number;
    return MPI_UNDEFINED;
}

static int cache_level_beside(const char *path)
{
    char *level_path = format_string("%.*s/level", (int)(strrchr(path, '/') - path), path);
    cpu_set_t level = read_number_list(level_path);
    free(level_path);
    return first_of(&level);
}

static cpu_set_t fellows_of(int cpu, enum hardware_level level)
{
    cpu_set_t fellows;
    CPU_ZERO(&fellows);
    char *pattern = format_string("/sys/devices/system/cpu/cpu%d/%s", cpu, levels[level].cpu_list);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (cache_level_beside(files.gl_pathv[i]) == levels[level].cache_level ||
            !levels[level].cache_level)
            fellows = read_number_list(files.gl_pathv[i]);
    globfree(&files);
    free(pattern);
    return fellows;
}

int hardware_part(enum hardware_level level)
{
    cpu_set_t ours;
    if (level == HARDWARE_MACHINE)
        return 0;
    if (sched_getaffinity(0, sizeof ours, &ours) != 0)
        return MPI_UNDEFINED;
    if (level == HARDWARE_THREAD)
        return CPU_COUNT(&ours) == 1 ? first_of(&ours) : MPI_UNDEFINED;

    cpu_set_t part = fellows_of(first_of(&ours), level);
    cpu_set_t shared;
    CPU_AND(&shared, &ours, &part);
    return CPU_EQUAL(&shared, &ours) ? first_of(&part) : MPI_UNDEFINED;
}

int impl_get_hw_resource_info(struct info **hw_info)
{
    *hw_info = info_create();
    for (enum hardware_level level = 0; level < HARDWARE_LEVEL_COUNT; level++)
        info_set_flag(*hw_info, levels[level].name, hardware_part(level) != MPI_UNDEFINED);
    return MPI_SUCCESS;
}
