#include "tools/mpiexec/plan/nodes.h"

#include "shm/settings/settings.h"
#include "tools/mpiexec/placement/this_machine.h"

/* As -ppn or ppr state it, or 0. */
static int ranks_per_node(const struct plan *plan)
{
    int count = plan->ranks_per_host;
    if (!count && plan->placement.ranks_per_domain)
        placement_count_ranks(&plan->placement, &count);
    return count;
}

int nodes_assign(const struct plan *plan, int size, uint16_t *node_of_rank)
{
    int node_count = (int)setting_number(SETTING_NODES);
    if (node_count > 0)
        placement_deal_nodes(&plan->placement, node_count, ranks_per_node(plan), size,
                             node_of_rank);
    return node_count;
}

char *nodes_name(int node_count, int node)
{
    return node_count > 0 ? format_string(JOB_NODE_NAME, node) : copy_string(this_machine_name());
}
