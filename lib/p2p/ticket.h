/* A ticket is the shared state of a send that waits for its receive.
 *
 * The receiver's match and the sender's cancel race to clear its serial number, so either side
 * learns the outcome with no help from the other. Serial numbers never repeat, so a ticket can be
 * reused while the envelope of a cancelled send still refers to it. */
#pragma once

#include "lib/p2p/peer.h"

struct ticket {
    _Atomic uint64_t serial;
    transfer_token send;
    shm_offset self;
    shm_offset source; /* the data, if it is in the sender's segment */

    /* The receiver fills these in when both sides share a single copy. */
    shm_offset target;
    int64_t bytes;
    _Atomic int64_t claimed_chunks;

    shm_offset next_free;
};

struct ticket *ticket_create(transfer_token send, shm_offset source);
void ticket_free(struct ticket *ticket);

static inline struct ticket *ticket_of(const struct peer *sender, const struct offer *offer)
{
    return segment_at(sender->segment, offer->ticket);
}

/* True for the first of the two sides to ask. It publishes nothing: packets order the rest. */
static inline bool ticket_claim(struct ticket *ticket, uint64_t serial)
{
    return atomic_compare_exchange_strong(&ticket->serial, &serial, 0);
}
