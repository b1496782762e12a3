/* Writes packets to a peer: letters until the pair has earned a ring, and then that. No packet is
 * ever refused: a full ring is followed by a new one. */
#pragma once

#include "lib/p2p/letter.h"

/* Gives the peer a ring, if it has none, and ends the letters. */
void outbox_open_ring(struct peer *peer);

/* For when there is no ring, or no room in it. */
void *outbox_reserve_elsewhere(struct peer *peer, size_t bytes);

static inline void *outbox_reserve(struct peer *peer, size_t bytes)
{
    if (unlikely(!peer->writer.ring || !ring_has_room(&peer->writer, bytes)))
        return outbox_reserve_elsewhere(peer, bytes);
    return ring_reserve(&peer->writer);
}

/* These two need a ring. */

static inline uint32_t outbox_notes(const struct peer *peer)
{
    /* Written in peer_note(). A late note costs only time or room. */
    return atomic_load_explicit(&peer->writer.ring->notes, memory_order_relaxed);
}

static inline void outbox_commit_to_ring(struct peer *peer, enum packet_kind kind, size_t bytes)
{
    ring_commit(&peer->writer, (uint16_t)kind, bytes);
    if (!(outbox_notes(peer) & NOTE_WATCHED))
        process_knock(peer->process, peer->lane);
    doorbell_ring(&peer->process->bell);
}

static inline void outbox_commit(struct peer *peer, enum packet_kind kind, size_t bytes)
{
    if (likely(peer->writer.ring))
        outbox_commit_to_ring(peer, kind, bytes);
    else
        letter_post(peer, kind, bytes);
}

void outbox_reply(struct peer *peer, enum packet_kind kind, transfer_token send,
                  transfer_token receive);

/* Whether the peer is so far behind that new messages must wait to be received. Brings the peer's
 * `ring_limit` up to date. */
bool outbox_is_congested(struct peer *peer);

/* Whether the next packet might need a new ring, and a sender that can wait had better. */
bool outbox_is_full(struct peer *peer);
