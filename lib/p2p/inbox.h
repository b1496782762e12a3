/* Reads the rings and letters that lead to this process, and hands each packet to its protocol. */
#pragma once

#include "lib/p2p/peer.h"

/* Returns whether there was any packet. */
bool inbox_poll(void);

/* Call after consuming from a peer's ring: it may be asleep, waiting for the space. */
static inline void inbox_announce_room(struct peer *peer)
{
    doorbell_ring_for_room(&peer->process->bell);
}
