/* Setting up the rings and pools that lead to peers. */
#pragma once

#include "lib/object/impl.h"
#include "lib/p2p/packet.h"
#include "lib/process/peer.h"
#include "shm/handover.h"

/* The way of bulk data to the peers at one distance. What a store costs depends on who last read
 * its line, so a verdict on the kind of store needs a pool of its own. */
struct pipeline {
    struct pool pool;
    struct handover handover;
};

/* The sizes that shape the protocols, fixed when MPI starts. */
extern struct transport {
    int64_t eager_limit, backlog_limit;
    int64_t spare_ring_cells; /* by which this process's rings may still grow */
    uint32_t first_ring_cells, largest_ring_cells;
    struct pipeline near, far;
    struct pool datagrams;
} transport;

void peers_init(void);
void peer_init(struct peer *peer, struct segment *segment, int rank, int lane);

/* Sets or clears one of the NOTE_ bits in the ring from the peer. */
void peer_note(struct peer *peer, uint32_t note, bool set);
