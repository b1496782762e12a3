/* A link is what two processes of different jobs share: a guest lane in each, and the rings.
 *
 * Either may leave and enter again while the other stays, so whoever leaves records how far it
 * got in the rings. The second to leave frees everything. Neither ever waits for the other. */
#pragma once

#include "lib/p2p/peer.h"

enum { LINK_MAX_GUESTS = JOB_MAX_LANES - JOB_MAX_RANKS };

/* Finds or makes the link to `peer`, and sets the peer up to send on it. Sets *lane to the one
 * that the peer sends on. Returns NULL if either process has no lane left. */
struct link *link_enter(struct peer *peer, int *lane);

void link_leave(struct link *link, struct peer *peer, int lane);
