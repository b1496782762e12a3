/* A datagram is a packet that travels with no ring.
 *
 * In a large job most pairs exchange little, and a ring for each would take most of its memory. So
 * the first packets to a rank are cut from a small pool of the sender's, and pushed on a stack at
 * the receiver's entrance. A pair that only ever sends datagrams costs nothing once they are read.
 */
#pragma once

#include "lib/p2p/peer.h"

/* Where to write a packet for a rank of this job. Post it before reserving another. */
void *datagram_reserve(const struct peer *receiver, size_t bytes);
void datagram_post(const struct peer *receiver, enum packet_kind kind, size_t bytes);

/* Hands over and frees all datagrams that have come, oldest first. */
void datagrams_read(void (*deliver)(struct peer *sender, const struct ring_record *packet));
