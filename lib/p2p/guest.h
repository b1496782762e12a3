/* Guests are the peers that belong to other jobs. One exists, and its job's segment stays mapped,
 * for as long as a group or an unreceived message holds it. */
#pragma once

#include "lib/p2p/peer.h"

/* Names a process to another. It depends on no ABI. */
struct peer_address {
    uint64_t job_id;
    int32_t rank, unused;
};

struct peer_address peer_address_of(const struct peer *peer);

/* The peer at an address, in this job or another, with a reference for the caller. Returns NULL
 * after describing the failure. Neither of two strangers may send until both have called this. */
struct peer *peer_reach(const struct peer_address *address);

/* Guests that nothing holds are dropped in the next poll, because their last packet may still be
 * in hand. Outside the progress loop, this drops them at once. */
void guests_drop_unheld(void);

/* A buffered or freed send to another job needs this process until it is out. */
void guests_finish_sends(void);

/* Lets those who outlive this process have their lanes back, whatever the user did not free. */
void guests_leave_all(void);
