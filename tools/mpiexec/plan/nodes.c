#include "tools/mpiexec/plan/nodes.h"

#include "shm/settings/network_model.h"
#include "shm/settings/settings.h"
#include "tools/mpiexec/placement/this_machine.h"
#include "tools/mpiexec/reading/refusal.h"

#include <stdlib.h>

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
    if (node_count == 0 && setting_has_network())
        node_count = size;
    if (node_count > 0)
        placement_deal_nodes(&plan->placement, node_count, ranks_per_node(plan), size,
                             node_of_rank);
    return node_count;
}

char *nodes_name(int node_count, int node)
{
    return node_count > 0 ? format_string(JOB_NODE_NAME, node) : copy_string(this_machine_name());
}

bool nodes_accept_network(const char *source, const char *text)
{
    char *mistake = network_model_parse(&(struct network_model){0}, text);
    bool is_good = !mistake || refuse("%s: %s", source, mistake);
    free(mistake);
    return is_good;
}

bool nodes_check_network(void)
{
    if (!setting_has_network())
        return true;
    if (setting_number(SETTING_SHUFFLE) >= 0)
        return refuse("--network and --shuffle both decide which messages match\n"
                      "  Leave one of them out.");
    return nodes_accept_network(settings[SETTING_NETWORK].name, setting_text(SETTING_NETWORK));
}
