/* Reads the rings and datagrams that lead to this process, and hands each packet to its protocol.
 */
#pragma once

#include "lib/p2p/peer.h"

/* Returns whether there was any packet. */
bool inbox_poll(void);

/* The peer that sends on one of this process's lanes, or NULL if none does. */
struct peer *peer_on_lane(int lane);

/* Says who sends on a lane for other jobs, or with NULL, that nobody does any more. */
void inbox_set_guest(int lane, struct peer *guest);

/* Call after consuming from a peer's ring: it may be asleep, waiting for the space. */
static inline void inbox_announce_room(struct peer *peer)
{
    doorbell_ring_for_room(&peer->process->bell);
}
