/* The flags that make a cluster of this machine. */
#include "tools/mpiexec/flags/flags.h"

#include "shm/settings/settings.h"
#include "tools/mpiexec/plan/nodes.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

static bool set_node_count(const struct use *use)
{
    int count;
    if (!text_to_number(use->value, 1, JOB_MAX_RANKS, &count))
        return refuse("%s needs a number of nodes from 1 to %d, such as 4, not '%s'", use->name,
                      JOB_MAX_RANKS, use->value);
    words_take(&use->plan->application.common.variables,
               format_string("%s=%d", settings[SETTING_NODES].name, count));
    return setting_assign(SETTING_NODES, use->value);
}

static bool set_network(const struct use *use)
{
    if (!nodes_accept_network(use->name, use->value))
        return false;
    words_take(&use->plan->application.common.variables,
               format_string("%s=%s", settings[SETTING_NETWORK].name, use->value));
    return setting_assign(SETTING_NETWORK, use->value);
}

static bool set_sizes(const struct use *use)
{
    return scaling_read_sizes(&use->plan->scaling, use->name, use->value);
}

static bool set_csv_file(const struct use *use)
{
    return flag_keep(&use->plan->scaling.csv_file, copy_string(use->value));
}

const struct flag cluster_flags[] = {
    {"--nodes", "N", set_node_count, "Place the ranks on N pretend nodes"},
    {"--network", "MODEL", set_network, "Run in virtual time: ethernet, latency=1ms,..."},
    {"--scale", "RANKS,...", set_sizes, "Run at each size, and show the speed-up"},
    {"--csv", "FILE", set_csv_file, "Write the table of --scale"},
    {0},
};
