/* A peer is another process, or this one, with the ring to it and the ring from it. */
#pragma once

#include "lib/p2p/packet.h"
#include "lib/p2p/task.h"
#include "lib/runtime/runtime.h"
#include "shm/handover.h"

struct peer {
    struct segment *segment; /* its job's, which holds everything that it writes */
    struct process *process;
    int rank;         /* in its own world */
    int lane;         /* that we send on, among the peer's lanes */
    int64_t holders;  /* groups and messages, which keep a guest alive */
    int scratch_rank; /* for group_translate() */
    int letter_count; /* that we have sent */

    /* Towards the peer. While letters do, the writer has a size and no ring. */
    struct ring_writer writer;
    int64_t ring_limit;    /* messages shorter than this go in the ring; 0 while it lags behind */
    int64_t short_limit;   /* the same for the fast path, which debugging closes too */
    int64_t spilled_bytes; /* in full rings since the peer was last seen on the current one */
    struct list matched_sends;
    struct task pump;

    /* From the peer. */
    struct ring_reader reader;
    shm_offset reader_offset;
    uint32_t notes;
    int64_t unexpected_bytes;
    struct transfer *continued_receive; /* where the pieces that follow a PACKET_START go, */
    struct arrival *continued_arrival;  /* if anywhere */
};

/* Indexed by world rank. */
extern struct peer *world_peers;

/* The sizes that shape the protocols, fixed when MPI starts. */
extern struct transport {
    int64_t eager_limit, backlog_limit;
    int64_t spare_ring_cells; /* by which this process's rings may still grow */
    uint32_t first_ring_cells, largest_ring_cells;
    struct pool pool, letters;
    struct handover handover; /* into the pool */
} transport;

void peers_init(void);
void peer_init(struct peer *peer, struct segment *segment, int rank, int lane);

/* The peer that sends on one of this process's lanes, or NULL if none does. */
struct peer *peer_on_lane(int lane);

static inline struct peer *peer_self(void)
{
    return &world_peers[runtime.rank];
}

/* Whether it belongs to another job. Its segment is mapped all the same, while a group lists it. */
static inline bool peer_is_foreign(const struct peer *peer)
{
    return peer->segment != &runtime.segment;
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

void peer_release(struct peer *peer);

/* Sets or clears one of the NOTE_ bits in the ring from the peer. */
void peer_note(struct peer *peer, uint32_t note, bool set);
