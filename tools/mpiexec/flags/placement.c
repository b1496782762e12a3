/* The flags that place ranks on CPUs, and show where they are. */
#include "tools/mpiexec/flags/flags.h"

#include "tools/mpiexec/reading/refusal.h"

#include <string.h>
#include <strings.h>

static bool set_binding(const struct use *use)
{
    return placement_read_binding(&use->plan->placement, use->value);
}

static bool set_map(const struct use *use)
{
    return placement_read_map(&use->plan->placement, use->value);
}

static bool set_order(const struct use *use)
{
    return placement_read_order(&use->plan->placement, use->value);
}

static bool set_cpu_list(const struct use *use)
{
    return flag_keep(&use->plan->placement.cpu_list, copy_string(use->value));
}

static bool set_rank_file(const struct use *use)
{
    use->plan->placement.follows_rank_file = true;
    return flag_keep(&use->plan->placement.file, copy_string(use->value));
}

static bool set_memory_binding(const struct use *use)
{
    return strcasecmp(use->value, "none") == 0 || strcasecmp(use->value, "firsttouch") == 0 ||
           refuse("%s %s is not supported: mpiexec leaves memory to the kernel. Put numactl before "
                  "the program.",
                  use->name, use->value);
}

static bool show_bindings(const struct use *use)
{
    use->plan->display.bindings = true;
    return true;
}

static bool show_map(const struct use *use)
{
    use->plan->display.map = true;
    return true;
}

static bool show_allocation(const struct use *use)
{
    use->plan->display.allocation = true;
    return true;
}

static bool show_topology(const struct use *use)
{
    use->plan->display.topology = true;
    return true;
}

static bool show_transport(const struct use *use)
{
    use->plan->display.transport = true;
    return true;
}

static bool display(const struct use *use)
{
    static const struct flag directives[] = {
        {"allocation", "", show_allocation, ""},
        {"bindings", "", show_bindings, ""},
        {"map", "", show_map, ""},
        {"map-devel", "", show_map, ""},
        {"topo", "", show_topology, ""},
        {"cpus", "", show_topology, ""},
        {"comm", "", show_transport, ""},
    };
    return flag_apply_directives(use, directives, ARRAY_LENGTH(directives),
                                 "allocation, bindings, map, topo, cpus or comm");
}

static bool launch_nothing(const struct use *use)
{
    use->plan->launches_nothing = true;
    return show_map(use);
}

const struct flag placement_flags[] = {
    {"--bind-to", "PART", set_binding, "Bind each rank to a hwthread, core, l3cache, numa..."},
    {"--map-by", "PART", set_map, "Deal ranks out over parts; also ppr:N:PART and :PE=N"},
    {"--rank-by", "ORDER", set_order, "Number the ranks to fill each part, or to span them"},
    {"--cpu-set --cpu-list", "CORES", set_cpu_list, "Keep the job on cores such as 0,2-3"},
    {"--rankfile -rf", "FILE", set_rank_file, "Bind as lines like `rank 0=localhost slot=1` say"},
    {"-membind", "POLICY", set_memory_binding, "Only none and firsttouch, which is the default"},
    {"--report-bindings", "", show_bindings, "Print the CPUs of each rank"},
    {"--display", "WHAT,...", display, "Print allocation, bindings, map, topo or comm"},
    {"--do-not-launch", "", launch_nothing, "Print the map, and start nothing"},
    {0},
};
