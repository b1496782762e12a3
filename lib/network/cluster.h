/* What the ranks of a world share in order to simulate a cluster. */
#pragma once

#include "lib/network/calendar.h"
#include "lib/process/runtime.h"
#include "shm/settings/network_model.h"

/* When each direction of a node's link is next free. */
struct node_link {
    int64_t outgoing, incoming;
};

/* What a rank shows while it is outside MPI, for lib/network/stragglers.h. */
struct absence {
    _Atomic uint32_t count; /* odd while the rest holds, and changed before and after it */
    _Atomic int32_t thread;
    _Atomic int64_t clock, cpu_time; /* when it left */
    _Atomic bool has_open_transfers, has_windows;
};

struct cluster_rank {
    alignas(LINE_PAIR) struct event_queue inbox; /* in order of time */
    struct event_queue long_messages;            /* that have yet to leave */
    int64_t copies_until;                        /* to other ranks of its node */
    int64_t clock;                               /* when it last blocked */
    int64_t alarm;                               /* the latest that it set */
    _Atomic bool is_excused;                     /* nobody waits for it */
    _Atomic bool wants_turn;
    /* So many more messages need not ring its bell. Their news will, and it only naps. */
    _Atomic int32_t unrung_allowance;
    _Atomic int32_t promised_locks; /* whose signals are on their way */
    struct absence absence;
};

/* The calendar's lock guards all that is not atomic, and changes to `bounds`. */
struct cluster {
    struct calendar calendar;
    int64_t settled;  /* all news from before this time is in the inboxes */
    int32_t hindmost; /* the lowest rank with the least bound */
    _Atomic int64_t last_finalize;
    struct vigil {
        int64_t last_look, patience_used; /* in real time */
        int64_t settled;
        bool has_given_up;
    } vigil;
    /* No rank will act before its bound, which is NEVER while it waits for news. */
    alignas(LINE_PAIR) _Atomic int64_t bounds[JOB_MAX_RANKS];
    struct node_link links[JOB_MAX_RANKS];
    struct cluster_rank ranks[];
};

extern struct cluster *cluster;
extern struct network_model network_model;

static inline struct cluster_rank *cluster_self(void)
{
    return &cluster->ranks[runtime.rank];
}

static inline bool cluster_share_node(int one, int other)
{
    return runtime.job->node_of_rank[one] == runtime.job->node_of_rank[other];
}

static inline const struct wire *cluster_wire(int one, int other)
{
    return cluster_share_node(one, other) ? &network_model.within_node
                                          : &network_model.between_nodes;
}

/* The first rank to come makes it. */
void cluster_join(void);
