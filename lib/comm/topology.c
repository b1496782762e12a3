#include "lib/comm/topology.h"

#include <stdlib.h>

struct topology *topology_create(int kind)
{
    struct topology *topology = allocate_zeroed(1, sizeof *topology);
    topology->references = 1;
    topology->kind = kind;
    return topology;
}

struct topology *topology_retain(struct topology *topology)
{
    if (topology)
        topology->references++;
    return topology;
}

void topology_release(struct topology *topology)
{
    if (!topology || --topology->references > 0)
        return;
    free(topology->in.ranks);
    free(topology->in.weights);
    free(topology->out.ranks);
    free(topology->out.weights);
    free(topology->cart.dims);
    free(topology->cart.periods);
    free(topology->graph.index);
    free(topology->graph.edges);
    free(topology);
}
