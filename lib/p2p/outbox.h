/* Writes packets to a peer: datagrams until the pair has earned a ring, and then that. No packet is
 * ever refused: a full ring is followed by a new one. */
#pragma once

#include "lib/p2p/datagram.h"

/* While this is above zero, freed ring and pool space wakes this process too. */
extern int outbox_room_wishes;

/* Packets whose ring the receiver was not watching. */
extern uint64_t unwatched_packet_count;

/* Gives the peer a ring, if it has none, and ends the datagrams. */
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
    /* Pairs with the fence in stop_watching_idlers(). */
    doorbell_waker_fence();
    if (!(outbox_notes(peer) & NOTE_WATCHED)) {
        entrance_mark_ready(&peer->process->entrance, peer->lane);
        unwatched_packet_count++;
    }
    doorbell_ring(&peer->process->bell);
}

static inline void outbox_commit(struct peer *peer, enum packet_kind kind, size_t bytes)
{
    if (likely(peer->writer.ring))
        outbox_commit_to_ring(peer, kind, bytes);
    else
        datagram_post(peer, kind, bytes);
}

static inline void outbox_reply(struct peer *peer, enum packet_kind kind, struct reply_body reply)
{
    struct reply_packet *packet = outbox_reserve(peer, sizeof *packet);
    packet->reply = reply;
    outbox_commit(peer, kind, sizeof *packet);
}

/* Whether the peer is so far behind that new messages must wait to be received. Brings the peer's
 * `ring_limit` up to date. */
bool outbox_is_congested(struct peer *peer);

/* Whether the next packet might need a new ring, and a sender that can wait had better. */
bool outbox_is_full(struct peer *peer);
