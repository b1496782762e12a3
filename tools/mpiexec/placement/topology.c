#include "tools/mpiexec/placement/topology.h"

#include "shm/base/base.h"

#include <stdlib.h>

void parts_add(struct parts *parts, const cpu_set_t *cpus)
{
    parts->cpus = reallocate(parts->cpus, (size_t)(parts->count + 1) * sizeof *cpus);
    parts->cpus[parts->count++] = *cpus;
}

cpu_set_t parts_union(struct parts parts)
{
    cpu_set_t all;
    CPU_ZERO(&all);
    for (int i = 0; i < parts.count; i++)
        CPU_OR(&all, &all, &parts.cpus[i]);
    return all;
}

struct parts parts_within(struct parts parts, const cpu_set_t *cpus)
{
    struct parts inside = {0};
    for (int i = 0; i < parts.count; i++) {
        cpu_set_t both;
        CPU_AND(&both, &parts.cpus[i], cpus);
        if (CPU_COUNT(&both) > 0)
            parts_add(&inside, &both);
    }
    return inside;
}

bool cpus_overlap(const cpu_set_t *one, const cpu_set_t *other)
{
    cpu_set_t both;
    CPU_AND(&both, one, other);
    return CPU_COUNT(&both) > 0;
}

const char *level_name(enum level level)
{
    static const char *const names[] = {
        [LEVEL_NONE] = "machine",    [LEVEL_THREAD] = "hardware thread",
        [LEVEL_CORE] = "core",       [LEVEL_L1] = "L1 cache",
        [LEVEL_L2] = "L2 cache",     [LEVEL_L3] = "L3 cache",
        [LEVEL_NUMA] = "NUMA node",  [LEVEL_PACKAGE] = "socket",
        [LEVEL_MACHINE] = "machine",
    };
    return names[level];
}

#if __has_include(<hwloc.h>)
#include <dlfcn.h>
#include <hwloc.h>

#define HWLOC(function) ((__typeof__(function) *)dlsym(library, #function))

static void *library;

static hwloc_topology_t load_topology(void)
{
    static hwloc_topology_t topology;
    if (library)
        return topology;
    library = dlopen("libhwloc.so.15", RTLD_LAZY);
    if (!library || HWLOC(hwloc_topology_init)(&topology) != 0 ||
        HWLOC(hwloc_topology_load)(topology) != 0)
        topology = NULL;
    return topology;
}

static void add_hwloc_parts(struct parts *parts, enum level level, const cpu_set_t *allowed)
{
    static const hwloc_obj_type_t types[] = {
        [LEVEL_THREAD] = HWLOC_OBJ_PU,       [LEVEL_CORE] = HWLOC_OBJ_CORE,
        [LEVEL_L1] = HWLOC_OBJ_L1CACHE,      [LEVEL_L2] = HWLOC_OBJ_L2CACHE,
        [LEVEL_L3] = HWLOC_OBJ_L3CACHE,      [LEVEL_NUMA] = HWLOC_OBJ_NUMANODE,
        [LEVEL_PACKAGE] = HWLOC_OBJ_PACKAGE,
    };
    hwloc_topology_t topology = load_topology();
    if (!topology)
        return;
    __typeof__(hwloc_bitmap_isset) *contains = HWLOC(hwloc_bitmap_isset);
    int depth = HWLOC(hwloc_get_type_depth)(topology, types[level]);
    hwloc_obj_t part = HWLOC(hwloc_get_obj_by_depth)(topology, depth, 0);
    for (; part; part = part->next_cousin) {
        cpu_set_t cpus;
        CPU_ZERO(&cpus);
        for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, allowed) && contains(part->cpuset, cpu))
                CPU_SET(cpu, &cpus);
        if (CPU_COUNT(&cpus) > 0)
            parts_add(parts, &cpus);
    }
}
#else
static void add_hwloc_parts(struct parts *parts, enum level level, const cpu_set_t *allowed)
{
    (void)parts;
    (void)level;
    (void)allowed;
}
#endif

static void add_each_cpu(struct parts *parts, const cpu_set_t *allowed)
{
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        if (CPU_ISSET(cpu, allowed))
            parts_add(parts, &one);
    }
}

cpu_set_t topology_allowed_cpus(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        die("cannot place ranks on a machine with more than %d CPUs", CPU_SETSIZE);
    return allowed;
}

struct parts topology_parts(enum level level)
{
    cpu_set_t allowed = topology_allowed_cpus();
    struct parts parts = {0};
    bool is_a_part = level != LEVEL_NONE && level != LEVEL_MACHINE;
    if (is_a_part)
        add_hwloc_parts(&parts, level, &allowed);
    if (parts.count == 0 && is_a_part && level < LEVEL_L3)
        add_each_cpu(&parts, &allowed);
    if (parts.count == 0)
        parts_add(&parts, &allowed);
    return parts;
}

int topology_count(enum level level)
{
    struct parts parts = topology_parts(level);
    free(parts.cpus);
    return parts.count;
}
