#include "lib/p2p/send.h"

#include "lib/p2p/backlog.h"
#include "lib/p2p/queues.h"
#include "lib/p2p/ticket.h"

#include <string.h>

enum {
    /* A message is cut into about this many pieces, so that the two copies overlap. */
    DENSE_PIECES = 4,
    SCATTERED_PIECES = 16,
    SMALLEST_PIECE = 4 * KIB,
    /* Between bursts the sender looks at its own rings. */
    BURST_BYTES = 256 * KIB,
    /* A peer with fewer packets than this to read is being starved by others who hold the pool. */
    STARVED_PACKETS = 2,
    /* Up to here a send must not wait for its receive just to save a copy. */
    LONGEST_COPIED_MESSAGE = 16 * KIB,
};

/* How far a piece may go when the pool's working set is taken. */
enum spill { NO_SPILL, SPILL_WITHIN_BACKLOG, ANY_SPILL };

struct list offered_sends = LIST_INITIALIZER(offered_sends);
int64_t pending_send_count;
struct protocol_counter protocol_counters[PROTOCOL_COUNT];

static void finish(struct transfer *send)
{
    pending_send_count--;
    request_complete(&send->request);
}

static int64_t piece_bytes_for(const struct transfer *send)
{
    /* In an exchange the peer is busy sending too, so short pieces would overlap with nothing. */
    if (queues.posted_count > 0)
        return POOL_CHUNK_BYTES;
    int64_t pieces = send->cursor.layout ? SCATTERED_PIECES : DENSE_PIECES;
    int64_t share = max64(SMALLEST_PIECE, send->bytes / pieces);
    return min64((int64_t)1 << floor_log2((uint64_t)share), POOL_CHUNK_BYTES);
}

static inline void pack_piece(struct transfer *send, void *data, int64_t bytes)
{
    cursor_hand_over(&send->cursor, &send->peer->pipeline->handover, data, bytes);
    send->moved += bytes;
}

__attribute__((noinline)) static bool fill_overflow(struct transfer *send, enum spill spill,
                                                    struct piece *piece)
{
    if (spill == NO_SPILL || (spill == SPILL_WITHIN_BACKLOG && !backlog_has_room(send->peer)))
        return false;
    int64_t bytes = min64(POOL_CHUNK_BYTES, send->bytes - send->moved);
    pack_piece(send, overflow_create(send->peer, (uint32_t)bytes, piece), bytes);
    return true;
}

/* Packs the next piece, unless there is no place for it. */
static bool fill_piece(struct transfer *send, enum spill spill, struct piece *piece)
{
    int64_t bytes = min64(piece_bytes_for(send), send->bytes - send->moved);
    void *data = pool_take(&send->peer->pipeline->pool, (uint32_t)bytes, spill != NO_SPILL, piece);
    if (unlikely(!data))
        return fill_overflow(send, spill, piece);
    pack_piece(send, data, bytes);
    return true;
}

/* Pushes pieces until the message is out, `budget` bytes are, or the pool is full. */
static void push_pieces(struct transfer *send, int64_t budget, enum spill spill)
{
    int64_t end = send->moved + min64(budget, send->bytes - send->moved);
    struct piece piece;
    while (send->moved < end && fill_piece(send, spill, &piece)) {
        struct piece_packet *packet = outbox_reserve(send->peer, sizeof *packet);
        packet->receive = send->receive_token;
        packet->piece = piece;
        outbox_commit(send->peer, PACKET_PIECE, sizeof *packet);
    }
}

/* The functions that take a note are compiled twice, and usually it is NULL. */

static inline size_t noted_bytes(size_t packet_bytes, const struct note *note)
{
    return packet_bytes + (note ? sizeof *note : 0);
}

static ALWAYS_INLINE void commit_first(struct peer *peer, enum packet_kind kind, void *packet,
                                       size_t bytes, const struct note *note)
{
    if (note) {
        struct note trailer = *note;
        trailer.is_short = kind == PACKET_SHORT;
        memcpy((char *)packet + bytes, &trailer, sizeof trailer);
    }
    outbox_commit(peer, note ? PACKET_NOTED : kind, noted_bytes(bytes, note));
}

static ALWAYS_INLINE void announce(struct transfer *send, struct piece first,
                                   const struct note *note)
{
    struct start_packet *packet = outbox_reserve(send->peer, noted_bytes(sizeof *packet, note));
    packet->envelope = send->node.key;
    packet->offer =
        (struct offer){send->bytes, send->ticket ? send->ticket->self : 0, send->serial};
    packet->piece = first;
    commit_first(send->peer, PACKET_START, packet, sizeof *packet, note);
}

static ALWAYS_INLINE bool try_short(struct transfer *send, const struct note *note)
{
    struct peer *peer = send->peer;
    size_t packet_bytes = sizeof(struct short_packet) + (size_t)send->bytes;
    if (send->bytes >= peer->ring_limit ||
        (note && noted_bytes(packet_bytes, note) > ring_longest_record(peer->writer.mask + 1)))
        return false;
    struct short_packet *packet = outbox_reserve(peer, noted_bytes(packet_bytes, note));
    cursor_pack(&send->cursor, packet->data, send->bytes);
    packet->envelope = send->node.key;
    commit_first(peer, PACKET_SHORT, packet, packet_bytes, note);
    count_message(PROTOCOL_SHORT, send->bytes);
    return true;
}

static ALWAYS_INLINE bool try_eager(struct transfer *send, const struct note *note)
{
    if (try_short(send, note))
        return true;
    struct piece first;
    /* Room in the pool for the first piece of a long message says little about the rest. */
    if (send->bytes > transport.eager_limit ||
        (send->bytes > POOL_CHUNK_BYTES && !backlog_has_room(send->peer)) ||
        !fill_piece(send, SPILL_WITHIN_BACKLOG, &first))
        return false;
    announce(send, first, note);
    push_pieces(send, send->bytes, ANY_SPILL);
    count_message(PROTOCOL_EAGER, send->bytes);
    return true;
}

static ALWAYS_INLINE void offer(struct transfer *send, shm_offset source, bool push_ahead,
                                const struct note *note)
{
    send->ticket = ticket_create(token_of(send), source);
    send->serial = atomic_load_explicit(&send->ticket->serial, memory_order_relaxed);
    send->stage = TRANSFER_OFFERED;
    list_append(&offered_sends, &send->link);
    count_message(source ? PROTOCOL_DIRECT : PROTOCOL_PIPELINE, send->bytes);

    struct piece first = {0};
    push_ahead = push_ahead && send->bytes > 0 && fill_piece(send, NO_SPILL, &first);
    announce(send, first, note);
    if (push_ahead)
        push_pieces(send, (int64_t)send->peer->pipeline->pool.working_count * POOL_CHUNK_BYTES,
                    NO_SPILL);
}

static ALWAYS_INLINE shm_offset direct_source(const struct transfer *send)
{
    if (send->bytes <= LONGEST_COPIED_MESSAGE || !buffer_is_dense(send->buffer))
        return 0;
    return segment_offset_of(&runtime.segment, buffer_start(send->buffer), (size_t)send->bytes);
}

static ALWAYS_INLINE void start(struct transfer *send, const struct note *note)
{
    send->stage = TRANSFER_MATCHED;
    send->bytes = buffer_bytes(send->buffer);
    send->moved = 0;
    send->ticket = NULL;
    send->serial = 0;
    send->receive_token = 0;
    cursor_open(&send->cursor, send->buffer);
    pending_send_count++;

    bool congested = outbox_is_congested(send->peer);
    shm_offset source = direct_source(send);
    if (!source && !congested && !send->synchronous && try_eager(send, note))
        finish(send);
    else
        offer(send, source, !source && !congested, note);
}

void send_start(struct transfer *send)
{
    if (!IS_TAKEN_OVER(send_starting, send))
        start(send, NULL);
}

void send_start_noted(struct transfer *send, const struct note *note)
{
    start(send, note);
}

static void withdraw_offer(struct transfer *send)
{
    send->stage = TRANSFER_MATCHED;
    list_remove(&send->link);
    ticket_free(send->ticket);
}

void send_cancel(struct transfer *send)
{
    if (!send->request.complete && send->stage == TRANSFER_TAKEN_OVER &&
        IS_TAKEN_OVER(cancelling, send))
        return;
    if (send->request.complete || send->stage != TRANSFER_OFFERED ||
        !ticket_claim(send->ticket, send->serial))
        return;
    withdraw_offer(send);
    struct short_packet *packet = outbox_reserve(send->peer, sizeof *packet);
    packet->envelope = send->node.key;
    outbox_commit(send->peer, PACKET_CANCEL, sizeof *packet);
    send->request.cancelled = true;
    finish(send);
}

/* Only a ring shows how much the peer has left to read. */
static bool is_starved(struct peer *peer)
{
    outbox_open_ring(peer);
    return ring_cells_in_use(&peer->writer) < STARVED_PACKETS;
}

/* Moves a peer's oldest matched send on by one burst. */
static bool pump(struct task *task)
{
    struct peer *peer = CONTAINER_OF(task, struct peer, pump);
    struct transfer *send = CONTAINER_OF(peer->matched_sends.next, struct transfer, link);
    int64_t before = send->moved;
    push_pieces(send, BURST_BYTES, NO_SPILL);
    if (send->moved == before && is_starved(peer))
        push_pieces(send, 1, ANY_SPILL);

    bool moved = send->moved > before;
    bool is_out = send->moved == send->bytes;
    if (is_out)
        list_remove(&send->link);
    if (list_is_empty(&peer->matched_sends))
        outbox_room_wishes--;
    else
        task_schedule(task);
    if (is_out)
        finish(send);
    return moved;
}

void send_on_matched(const struct reply_packet *packet)
{
    struct transfer *send = transfer_of(packet->send);
    struct peer *peer = send->peer;
    withdraw_offer(send);
    if (send->moved == send->bytes) {
        finish(send);
        return;
    }
    send->receive_token = packet->receive;
    if (list_is_empty(&peer->matched_sends))
        outbox_room_wishes++;
    list_append(&peer->matched_sends, &send->link);
    peer->pump.run = pump;
    task_schedule(&peer->pump);
}

void send_on_finished(const struct reply_packet *packet)
{
    struct transfer *send = transfer_of(packet->send);
    withdraw_offer(send);
    finish(send);
}
