/* Gives each rank its CPUs. Ranks are dealt out over domains and bound to units within them,
 * unless a list or a rank file says where each one goes. */
#pragma once

#include "tools/mpiexec/placement/topology.h"

#include <stdint.h>

enum rank_order {
    ORDER_AS_DEALT,
    ORDER_FILL, /* all ranks of one domain, then those of the next */
    ORDER_SPAN, /* one rank of each domain, then the next of each */
};

/* How a flag would have ranks go over pretend nodes. */
enum node_order { NODES_UNSTATED, NODES_IN_BLOCKS, NODES_IN_TURN };

struct placement {
    enum level domain, unit;
    int ranks_per_domain; /* 0 deals one at a time */
    int units_per_rank;   /* 0 means 1 */
    enum rank_order order;
    enum node_order node_mapping, node_ranking; /* from --map-by and --rank-by */
    bool never_bind;
    bool counts_threads; /* and not cores, in lists and as slots */
    bool must_fit;       /* no more ranks than slots */
    char *cpu_list;      /* the cores that the job keeps to, or NULL */
    bool follows_list;   /* each rank gets the next of them */
    char *file;          /* a rank file, or else a host file, or NULL */
    bool follows_rank_file;
    struct parts listed; /* for `user:`, one for each rank in turn */
};

/* These read a flag's value, or refuse. */
bool placement_read_map(struct placement *placement, const char *text);
bool placement_read_binding(struct placement *placement, const char *text);
bool placement_read_order(struct placement *placement, const char *text);

/* What lists count: cores or hardware threads. */
static inline enum level placement_cpu_level(const struct placement *placement)
{
    return placement->counts_threads ? LEVEL_THREAD : LEVEL_CORE;
}

/* Sets `*count` to the ranks that the placement implies, or to 0. Or refuses. */
bool placement_count_ranks(const struct placement *placement, int *count);

/* Sets `*bindings` to an allocated CPU set for each rank, or NULL if ranks are not to be bound. Or
 * refuses. */
bool placement_assign(const struct placement *placement, int size, cpu_set_t **bindings);

/* Deals `size` ranks out over `node_count` nodes, `in_a_row` at a time or else one by one. */
void placement_deal_nodes(const struct placement *placement, int node_count, int in_a_row, int size,
                          uint16_t *node_of_rank);

/* Keeps this process to the CPU list, so that spawned ranks do too, and the job counts its CPUs
 * rightly. Call after placement_assign() has accepted it. */
void placement_confine(const struct placement *placement);

void placement_free(struct placement *placement);
