/* A peer is another process, or this one, with the ring to it and the ring from it. */
#pragma once

#include "lib/process/runtime.h"
#include "lib/process/task.h"
#include "shm/ring.h"

struct peer {
    struct segment *segment; /* its job's, which holds everything that it writes */
    struct process *process;
    int rank;                 /* in its own world */
    int lane;                 /* that we send on, among the peer's lanes */
    int64_t holders;          /* groups and messages, which keep a guest alive */
    struct task *when_unheld; /* scheduled when the last of those goes; or NULL */
    int scratch_rank;         /* for group_translate() */
    int pid;            /* 0 until it is needed; negative if the kernel copies nothing for us */
    int datagram_count; /* that we have sent */

    /* Towards the peer. While datagrams do, the writer has a size and no ring. */
    struct ring_writer writer;
    struct pipeline *pipeline;
    int64_t ring_limit;    /* messages shorter than this go in the ring; 0 while it lags behind */
    int64_t short_limit;   /* the same for the fast path, which debugging closes too */
    int64_t spilled_bytes; /* in full rings since the peer was last seen on the current one */
    struct list matched_sends;
    struct task pump;

    /* From the peer. */
    struct ring_reader reader;
    shm_offset reader_offset;
    uint32_t notes;
    uint32_t reviewed_position; /* the reader's, when the watched rings were last chosen */
    int64_t unexpected_bytes;
    struct transfer *continued_receive; /* where the pieces that follow a PACKET_START go, */
    struct arrival *continued_arrival;  /* if anywhere */
};

/* Indexed by world rank. */
extern struct peer *world_peers;

static inline struct peer *peer_self(void)
{
    return &world_peers[runtime.rank];
}

/* Whether it belongs to another job. Its segment is mapped all the same, while a group lists it. */
static inline bool peer_is_foreign(const struct peer *peer)
{
    return peer->segment != &runtime.segment;
}

static inline _Atomic shm_offset *peer_lanes(const struct peer *peer)
{
    return job_lanes(job_of(peer->segment), peer->rank);
}

/* Its pretend node. */
static inline int peer_node(const struct peer *peer)
{
    return job_of(peer->segment)->node_of_rank[peer->rank];
}

/* A hash that is the same in every process. */
static inline uint64_t peer_identity(const struct peer *peer)
{
    return mix64(job_of(peer->segment)->id + (uint64_t)peer->rank);
}

static inline struct peer *peer_retain(struct peer *peer)
{
    peer->holders++;
    return peer;
}

static inline void peer_release(struct peer *peer)
{
    if (--peer->holders == 0 && peer->when_unheld)
        task_schedule(peer->when_unheld);
}
