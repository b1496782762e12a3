/* Setting up the rings and pools that lead to peers. */
#pragma once

#include "lib/object/impl.h"
#include "lib/p2p/packet.h"
#include "lib/process/peer.h"
#include "shm/handover.h"

/* How the kernel's copy has fared against the pipeline, for messages of about one size. */
struct contest {
    int64_t pipeline_cost;       /* nanoseconds for a KiB, on both sides together */
    int32_t reading_cost;        /* this process's part of that, when it receives */
    int pipelined, wins, losses; /* messages of this round; the losses are in a row */
    int defeats;                 /* rounds */
};

/* The way of bulk data to the peers at one distance. What a store costs depends on who last read
 * its line, so a verdict on the kind of store needs a pool of its own. */
struct pipeline {
    struct pool pool;
    struct handover handover;
    struct contest contests[64]; /* by the logarithm of the size */
};

/* The sizes that shape the protocols, fixed when MPI starts. */
extern struct transport {
    int64_t eager_limit, backlog_limit;
    int64_t burst_bytes; /* that a sender pushes before it polls */
    enum { KERNEL_COPY_NEVER, KERNEL_COPY_AUTO, KERNEL_COPY_ALWAYS } kernel_copy;
    int64_t spare_ring_cells; /* by which this process's rings may still grow */
    uint32_t first_ring_cells, largest_ring_cells;
    struct pipeline near, far;
    struct pool datagrams;
    alignas(CACHE_LINE) char staging[POOL_CHUNK_BYTES]; /* for a piece that cannot be mapped */
} transport;

void peers_init(void);
void peer_init(struct peer *peer, struct segment *segment, int rank, int lane);

/* Sets or clears one of the NOTE_ bits in the ring from the peer. */
void peer_note(struct peer *peer, uint32_t note, bool set);
