/* The parts of the machine that a process is confined to, and MPI_Comm_split_type, which turns such
 * a resource into a colour. */
#include "impl/comm.h"
#include "lib/collective/internal.h"
#include "lib/info/info.h"
#include "lib/p2p/peer.h"
#include "shm/os/cpus.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const RESOURCE_KEY = "mpi_hw_resource_type";

/* The names are hwloc's, because programs ask for those. */
static const char *const level_names[HARDWARE_LEVEL_COUNT] = {
    [HARDWARE_MACHINE] = "hwloc://Machine",    [HARDWARE_PACKAGE] = "hwloc://Package",
    [HARDWARE_NUMA_NODE] = "hwloc://NUMANode", [HARDWARE_L3_CACHE] = "hwloc://L3Cache",
    [HARDWARE_L2_CACHE] = "hwloc://L2Cache",   [HARDWARE_L1_CACHE] = "hwloc://L1Cache",
    [HARDWARE_CORE] = "hwloc://Core",          [HARDWARE_THREAD] = "hwloc://PU",
};

static const char *without_provider(const char *name)
{
    const char *separator = strstr(name, "://");
    return separator ? separator + strlen("://") : name;
}

/* Ignores letter case and the part up to "://". Gives HARDWARE_LEVEL_COUNT for an unknown name. */
static enum hardware_level hardware_level_named(const char *name)
{
    if (strcasecmp(name, "mpi_shared_memory") == 0)
        return HARDWARE_MACHINE;
    enum hardware_level level = 0;
    while (level < HARDWARE_LEVEL_COUNT &&
           strcasecmp(without_provider(name), without_provider(level_names[level])) != 0)
        level++;
    return level;
}

/* A number for the one part at this level that holds all our CPUs, or MPI_UNDEFINED. Each pretend
 * node has parts of its own. */
static int hardware_part(enum hardware_level level)
{
    int first_of_node = runtime.job ? runtime.job->node_of_rank[runtime.rank] * JOB_MAX_CPUS : 0;
    if (level == HARDWARE_MACHINE)
        return first_of_node;
    struct cpu_set ours = cpus_allowed();
    struct cpu_set part = cpus_sharing(cpu_set_first(&ours), level);
    struct cpu_set inside = cpu_set_within(ours, &part);
    bool holds_all = cpu_set_count(&inside) > 0 && cpu_set_count(&inside) == cpu_set_count(&ours);
    return holds_all ? first_of_node + cpu_set_first(&part) : MPI_UNDEFINED;
}

int impl_get_hw_resource_info(struct info **hw_info)
{
    *hw_info = info_create();
    for (enum hardware_level level = 0; level < HARDWARE_LEVEL_COUNT; level++)
        info_set_flag(*hw_info, level_names[level], hardware_part(level) != MPI_UNDEFINED);
    return MPI_SUCCESS;
}

static int color_of_named_hardware(const struct info *info)
{
    const char *name = info_get(info, RESOURCE_KEY);
    enum hardware_level level = name ? hardware_level_named(name) : HARDWARE_LEVEL_COUNT;
    return level == HARDWARE_LEVEL_COUNT ? MPI_UNDEFINED : hardware_part(level);
}

/* Open MPI has a split type for each level. Those above a package are the whole machine. */
static enum hardware_level level_of_split_type(int split_type)
{
#ifdef RINGMPI_OPENMPI_ABI
    static const enum hardware_level levels[OMPI_COMM_TYPE_CLUSTER + 1] = {
        [OMPI_COMM_TYPE_HWTHREAD] = HARDWARE_THREAD,  [OMPI_COMM_TYPE_CORE] = HARDWARE_CORE,
        [OMPI_COMM_TYPE_L1CACHE] = HARDWARE_L1_CACHE, [OMPI_COMM_TYPE_L2CACHE] = HARDWARE_L2_CACHE,
        [OMPI_COMM_TYPE_L3CACHE] = HARDWARE_L3_CACHE, [OMPI_COMM_TYPE_SOCKET] = HARDWARE_PACKAGE,
        [OMPI_COMM_TYPE_NUMA] = HARDWARE_NUMA_NODE};
    if ((size_t)split_type < ARRAY_LENGTH(levels))
        return levels[split_type];
#endif
    return split_type == MPI_COMM_TYPE_SHARED ? HARDWARE_MACHINE : HARDWARE_LEVEL_COUNT;
}

static bool spans_nodes(int split_type)
{
#ifdef RINGMPI_OPENMPI_ABI
    return split_type == OMPI_COMM_TYPE_CU || split_type == OMPI_COMM_TYPE_CLUSTER;
#else
    (void)split_type;
    return false;
#endif
}

static int color_of_process_set(const struct comm *comm, const struct info *info)
{
    if (comm->session && info_value_is(info, "mpi_pset_name", "mpi://SELF"))
        return comm->rank;
    if (!comm->session || !info_value_is(info, "mpi_pset_name", "mpi://WORLD"))
        return MPI_UNDEFINED;
    int first_of_job = 0;
    while (peer_is_foreign(comm->group->members[first_of_job]))
        first_of_job++;
    return first_of_job;
}

struct parts {
    int at_level[HARDWARE_LEVEL_COUNT];
};

/* The highest level on whose parts the ranks differ, or HARDWARE_LEVEL_COUNT. */
static enum hardware_level first_dividing_level(const struct parts *parts, int size)
{
    for (enum hardware_level level = 0; level < HARDWARE_LEVEL_COUNT; level++)
        for (int rank = 1; rank < size; rank++)
            if (parts[rank].at_level[level] != parts[0].at_level[level])
                return level;
    return HARDWARE_LEVEL_COUNT;
}

/* Collective. Ranks that ask for no part of the hardware count as confined to none. */
static int color_of_largest_division(struct comm *comm, bool wanted, struct info *info)
{
    struct parts mine = {.at_level[HARDWARE_MACHINE] = hardware_part(HARDWARE_MACHINE)};
    for (enum hardware_level level = HARDWARE_PACKAGE; level < HARDWARE_LEVEL_COUNT; level++)
        mine.at_level[level] = wanted ? hardware_part(level) : MPI_UNDEFINED;
    struct parts *all = allocate((size_t)comm->size * sizeof *all);
    comm_allgather(comm, &mine, all, sizeof mine);
    enum hardware_level level = first_dividing_level(all, comm->size);
    free(all);

    if (!wanted || level == HARDWARE_LEVEL_COUNT || mine.at_level[level] == MPI_UNDEFINED)
        return MPI_UNDEFINED;
    if (info)
        info_set(info, RESOURCE_KEY, level_names[level]);
    return mine.at_level[level];
}

int impl_comm_split_type(struct comm *comm, int split_type, int key, struct info *info,
                         struct comm **newcomm)
{
    int color = MPI_UNDEFINED;
    int error = MPI_SUCCESS;
    enum hardware_level level = level_of_split_type(split_type);
    /* A rank that passes MPI_UNDEFINED cannot tell by itself what the others are doing. */
    bool is_unguided = split_type == MPI_COMM_TYPE_HW_UNGUIDED;
    if (comm_max(comm_local(comm), is_unguided))
        color = color_of_largest_division(comm_local(comm), is_unguided, info);
    else if (level != HARDWARE_LEVEL_COUNT)
        color = spans_nodes(split_type) ? 0 : hardware_part(level);
    else if (split_type == MPI_COMM_TYPE_RESOURCE_GUIDED && info_get(info, "mpi_pset_name"))
        color = color_of_process_set(comm, info);
    else if (split_type == MPI_COMM_TYPE_HW_GUIDED || split_type == MPI_COMM_TYPE_RESOURCE_GUIDED)
        color = color_of_named_hardware(info);
    else if (split_type != MPI_UNDEFINED)
        error = MPI_ERR_ARG;
    impl_comm_split(comm, color, key, newcomm);
    if (error)
        return fail(error, "split_type is %d, which is not an MPI_COMM_TYPE_ value", split_type);
    return MPI_SUCCESS;
}
