#include "lib/network/cluster.h"

struct cluster *cluster;
struct network_model network_model;

void cluster_join(void)
{
    _Atomic shm_offset *shared = &runtime.job->cluster;
    if (!atomic_load(shared)) {
        size_t bytes = sizeof *cluster + (size_t)runtime.size * sizeof *cluster->ranks;
        shm_offset block = heap_allocate(&runtime.segment, bytes);
        if (!atomic_compare_exchange_strong(shared, &(shm_offset){0}, block))
            heap_free(&runtime.segment, block, bytes);
    }
    cluster = segment_at(&runtime.segment, atomic_load(shared));
}
