/* Writes packets to a peer. No packet is ever refused: a full ring is followed by a new one. */
#pragma once

#include "lib/p2p/peer.h"

/* Makes the first ring, or the next one. */
void outbox_add_ring(struct peer *peer);

static inline void outbox_open(struct peer *peer)
{
    if (unlikely(!peer->writer.ring))
        outbox_add_ring(peer);
}

static inline void *outbox_reserve(struct peer *peer, size_t bytes)
{
    if (unlikely(!peer->writer.ring || !ring_has_room(&peer->writer, bytes)))
        outbox_add_ring(peer);
    return ring_reserve(&peer->writer);
}

static inline uint32_t outbox_notes(const struct peer *peer)
{
    return atomic_load_explicit(&peer->writer.ring->notes, memory_order_relaxed);
}

static inline void outbox_commit(struct peer *peer, enum packet_kind kind, size_t bytes)
{
    ring_commit(&peer->writer, (uint16_t)kind, bytes);
    if (!(outbox_notes(peer) & NOTE_WATCHED))
        process_knock(peer->process, peer->lane);
    doorbell_ring(&peer->process->bell);
}

void outbox_reply(struct peer *peer, enum packet_kind kind, transfer_token send,
                  transfer_token receive);

/* Whether the peer is so far behind that new messages must wait to be received. */
bool outbox_is_congested(struct peer *peer);

/* Whether the next packet might need a new ring although this one cannot grow. */
bool outbox_is_full(struct peer *peer);
