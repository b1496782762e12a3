/* The sender's side of the four protocols.
 *
 *   short     The message is one packet in the ring.
 *   eager     Its pieces all go into the pool or its overflow at once, and the send is complete.
 *   pipeline  What fits the pool goes ahead, and the rest follows the match as chunks come back.
 *             If the sender stays away, the receiver fetches the rest itself.
 *   direct    After the match, both sides copy straight from one buffer to the other. */
#pragma once

#include "lib/p2p/outbox.h"
#include "lib/p2p/transfer.h"

enum protocol {
    PROTOCOL_SHORT,
    PROTOCOL_EAGER,
    PROTOCOL_PIPELINE,
    PROTOCOL_DIRECT,
    PROTOCOL_COUNT
};

extern struct protocol_counter {
    uint64_t messages, bytes;
} protocol_counters[PROTOCOL_COUNT];

static inline void count_message(enum protocol protocol, int64_t bytes)
{
    protocol_counters[protocol].messages++;
    protocol_counters[protocol].bytes += (uint64_t)bytes;
}

/* Sends that have been offered and not matched, oldest first. */
extern struct list offered_sends;

/* Sends that have started and not completed. */
extern int64_t pending_send_count;

static inline bool send_would_swap(const struct peer *peer, int64_t bytes)
{
    return bytes >= SHORTEST_SWAP && !peer_is_foreign(peer) && swap_has_chunk(&runtime.swap);
}

/* The fast path: sends a whole message in standard mode, with no request, or returns false. */
static ALWAYS_INLINE bool send_try_short(struct peer *peer, struct envelope envelope,
                                         struct buffer buffer)
{
    int64_t bytes = buffer_bytes(buffer);
    size_t packet_bytes = sizeof(struct short_packet) + (size_t)bytes;
    if (bytes >= peer->short_limit || !buffer_is_dense(buffer) ||
        unlikely(send_would_swap(peer, bytes)) || unlikely(outbox_notes(peer) & NOTE_CONGESTED) ||
        unlikely(!ring_has_room(&peer->writer, packet_bytes)))
        return false;

    /* The reader polls the first line, so write to it as late as possible. */
    struct short_packet *packet = ring_reserve(&peer->writer);
    copy_bytes(packet->data, buffer_start(buffer), (size_t)bytes);
    packet->envelope = envelope;
    outbox_commit_to_ring(peer, PACKET_SHORT, packet_bytes);
    count_message(PROTOCOL_SHORT, bytes);
    return true;
}

/* Never waits, and may complete the request before it returns. */
void send_start(struct transfer *send);

/* Completes the request as cancelled, unless it is matched already. */
void send_cancel(struct transfer *send);

void send_on_matched(const struct reply_body *reply);
void send_on_read(const struct reply_body *reply);
