#include "lib/network/cluster.h"

struct cluster *cluster;
struct network_model network_model;

void cluster_join(void)
{
    size_t bytes = sizeof *cluster + (size_t)runtime.size * sizeof *cluster->ranks;
    shm_offset block = heap_allocate_once(&runtime.segment, &runtime.job->cluster, bytes);
    cluster = segment_at(&runtime.segment, block);
}
