#include "lib/p2p/send.h"

#include "lib/object/lock.h"
#include "lib/p2p/backlog.h"
#include "lib/p2p/direct.h"
#include "lib/p2p/queues.h"
#include "lib/p2p/rendezvous.h"

#include <string.h>

enum {
    /* A message is cut into about this many pieces, so that the two copies overlap. */
    DENSE_PIECES = 4,
    SCATTERED_PIECES = 16,
    SMALLEST_PIECE = 4 * KIB,
    /* A peer with fewer packets than this to read is being starved by others who hold the pool. */
    STARVED_PACKETS = 2,
    /* Up to here a send must not wait for its receive just to save a copy. */
    LONGEST_COPIED_MESSAGE = 16 * KIB,
};

/* How far a piece may go when the pool's working set is taken. */
enum spill { NO_SPILL, SPILL_WITHIN_BACKLOG, ANY_SPILL };

struct list offered_sends = LIST_INITIALIZER(offered_sends);
int64_t pending_send_count;
HOT_DATA struct protocol_counter protocol_counters[PROTOCOL_COUNT];

static void finish(struct transfer *send)
{
    if (send->rendezvous)
        rendezvous_free(send->rendezvous);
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

/* Packs the next piece. Returns false if there is none, or no place for it. */
static bool fill_piece(struct transfer *send, enum spill spill, struct piece *piece)
{
    struct pipeline *pipeline = send->peer->pipeline;
    int64_t left = send->bytes - send->moved;
    struct portion next = {send->moved, min64(piece_bytes_for(send), left)};
    bool swaps = send_would_swap(send->peer, next.bytes);
    bool fits = swaps || pool_make_room(&pipeline->pool, (uint32_t)round_up(next.bytes, LINE_PAIR),
                                        spill != NO_SPILL);
    if (unlikely(!fits)) {
        if (spill == NO_SPILL || (spill == SPILL_WITHIN_BACKLOG && !backlog_has_room(send->peer)))
            return false;
        next.bytes = min64(POOL_CHUNK_BYTES, left);
    }
    if (send->rendezvous)
        next = rendezvous_claim(send, next.bytes);
    if (next.bytes == 0)
        return false;
    cursor_seek(&send->cursor, next.start);
    if (swaps) {
        *piece = (struct piece){swap_take(&runtime.swap), (uint32_t)next.bytes, PIECE_IS_SWAPPED};
        cursor_pack(&send->cursor, segment_at(&runtime.segment, piece->data), next.bytes);
    } else {
        void *data = fits ? pool_take(&pipeline->pool, (uint32_t)next.bytes, piece)
                          : overflow_create(send->peer, (uint32_t)next.bytes, piece);
        cursor_hand_over(&send->cursor, &pipeline->handover, data, next.bytes);
    }
    send->moved += next.bytes;
    return true;
}

/* Pushes pieces until the message is out, `budget` bytes are, or the pool is full. */
static void push_pieces(struct transfer *send, int64_t budget, enum spill spill)
{
    int64_t end = send->moved + min64(budget, send->bytes - send->moved);
    struct piece piece;
    while (send->moved < end && fill_piece(send, spill, &piece)) {
        struct piece_packet *packet = outbox_reserve(send->peer, sizeof *packet);
        packet->receive = send->partner;
        packet->position = send->cursor.position - piece.bytes;
        packet->piece = piece;
        outbox_commit(send->peer, PACKET_PIECE, sizeof *packet);
    }
}

static void push_timed(struct transfer *send, int64_t budget)
{
    int64_t began = clock_nanoseconds();
    int64_t before = send->moved;
    push_pieces(send, budget, NO_SPILL);
    if (send->moved > before)
        send->share.nanoseconds += clock_nanoseconds() - began;
}

static size_t note_bytes(const struct transfer *send)
{
    return send->note ? sizeof *send->note : 0;
}

static ALWAYS_INLINE void commit_first(struct transfer *send, enum packet_kind kind,
                                       struct short_packet *packet, size_t bytes)
{
    if (unlikely(send->note))
        memcpy((char *)packet + bytes, send->note, sizeof *send->note);
    packet->envelope = send->node.key;
    outbox_commit(send->peer, kind | (send->note ? PACKET_NOTED : 0), bytes + note_bytes(send));
}

static struct offer offer_of(const struct transfer *send)
{
    return (struct offer){
        send->bytes, send->rendezvous ? send->rendezvous->self : 0, {send->serial}};
}

static void announce(struct transfer *send, struct piece first)
{
    struct start_packet *packet = outbox_reserve(send->peer, sizeof *packet + note_bytes(send));
    packet->offer = offer_of(send);
    packet->piece = first;
    commit_first(send, PACKET_START, (struct short_packet *)packet, sizeof *packet);
}

static size_t short_packet_bytes(const struct transfer *send)
{
    return sizeof(struct short_packet) + (send->synchronous ? sizeof(struct offer) : 0) +
           (size_t)send->bytes;
}

static bool fits_ring(const struct transfer *send)
{
    size_t longest = ring_longest_record(send->peer->writer.mask + 1);
    return send->bytes < send->peer->ring_limit &&
           short_packet_bytes(send) + note_bytes(send) <= longest;
}

static void send_in_ring(struct transfer *send)
{
    size_t bytes = short_packet_bytes(send);
    struct short_packet *packet = outbox_reserve(send->peer, bytes + note_bytes(send));
    cursor_pack(&send->cursor, (char *)packet + bytes - send->bytes, send->bytes);
    send->moved = send->bytes;
    if (send->synchronous)
        ((struct start_packet *)packet)->offer = offer_of(send);
    commit_first(send, send->synchronous ? PACKET_SHORT_OFFER : PACKET_SHORT, packet, bytes);
    count_message(PROTOCOL_SHORT, send->bytes);
}

static bool try_eager(struct transfer *send)
{
    struct piece first;
    /* Room in the pool for the first piece of a long message says little about the rest. */
    if (send->bytes > transport.eager_limit ||
        (send->bytes > POOL_CHUNK_BYTES && !backlog_has_room(send->peer)) ||
        !fill_piece(send, SPILL_WITHIN_BACKLOG, &first))
        return false;
    announce(send, first);
    push_pieces(send, send->bytes, ANY_SPILL);
    count_message(PROTOCOL_EAGER, send->bytes);
    return true;
}

/* Whether the kernel's copy and the pipeline compete for it. */
static bool is_contested(const struct transfer *send)
{
    struct remote_buffer source = send->rendezvous->source;
    return source.address && !source.offset && send->peer != peer_self();
}

/* A blocking send cannot be cancelled, so if the ring holds all of it, the two share nothing. */
static void offer(struct transfer *send, struct remote_buffer source, bool is_congested)
{
    bool is_short = send->synchronous && !is_congested && fits_ring(send);
    send->stage = TRANSFER_OFFERED;
    send->share = (struct share){0};
    send->serial = token_of(send);
    list_append(&offered_sends, &send->link);
    if (!is_short || !send->is_blocking)
        rendezvous_create(send, source);
    if (is_short) {
        send_in_ring(send);
        return;
    }

    bool is_direct = is_contested(send) ? direct_pays(send) : source.offset || source.address;
    send->rendezvous->is_direct = send->share.is_direct = is_direct;
    send->share.is_from_back = is_direct && direct_works_from_back(send->peer);
    count_message(is_direct ? PROTOCOL_DIRECT : PROTOCOL_PIPELINE, send->bytes);
    announce(send, (struct piece){0});
    /* A sender with receives of its own must not leave their pieces to go cold. */
    bool must_poll = queues.posted_count > 0 && runtime.size <= runtime.job->cpu_count;
    int64_t pool_bytes = (int64_t)send->peer->pipeline->pool.working_count * POOL_CHUNK_BYTES;
    if (!is_direct && !is_congested)
        push_timed(send, must_poll ? transport.burst_bytes : pool_bytes);
}

void send_start(struct transfer *send)
{
    if (!send->note && IS_TAKEN_OVER(send_starting, send))
        return;
    send->stage = TRANSFER_MATCHED;
    send->bytes = buffer_bytes(send->buffer);
    send->moved = 0;
    send->rendezvous = NULL;
    send->serial = 0;
    send->partner = 0;
    cursor_open(&send->cursor, send->buffer);
    pending_send_count++;

    struct remote_buffer source = {0};
    if (send->bytes > LONGEST_COPIED_MESSAGE)
        source = direct_expose(send->peer, send->buffer);
    bool is_congested = outbox_is_congested(send->peer);
    bool must_wait = source.offset || is_congested || send->synchronous;
    if (!must_wait && fits_ring(send) && !send_would_swap(send->peer, send->bytes)) {
        send_in_ring(send);
    } else if (must_wait || !try_eager(send)) {
        offer(send, source, is_congested);
        return;
    }
    finish(send);
}

void send_cancel(struct transfer *send)
{
    if (!send->request.complete && send->stage == TRANSFER_TAKEN_OVER &&
        IS_TAKEN_OVER(cancelling, send))
        return;
    if (send->request.complete || send->stage != TRANSFER_OFFERED ||
        !rendezvous_win(send->rendezvous, send->serial))
        return;
    send->stage = TRANSFER_MATCHED;
    list_remove(&send->link);
    struct short_packet *packet = outbox_reserve(send->peer, sizeof *packet);
    packet->envelope = send->node.key;
    outbox_commit(send->peer, PACKET_CANCEL, sizeof *packet);
    send->request.cancelled = true;
    finish(send);
}

static void stop_pushing(struct transfer *send)
{
    send->stage = TRANSFER_MATCHED;
    list_remove(&send->link);
    if (list_is_empty(&send->peer->matched_sends)) {
        outbox_room_wishes--;
        task_cancel(&send->peer->pump);
    }
}

static void finish_if_whole(struct transfer *send)
{
    if (send->moved < send->bytes)
        return;
    if (send->stage == TRANSFER_COPYING)
        stop_pushing(send);
    if (send->rendezvous && is_contested(send))
        direct_note_cost(send);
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
    task_schedule(task);
    push_timed(send, transport.burst_bytes);
    if (send->moved == before && is_starved(peer))
        push_pieces(send, 1, ANY_SPILL);
    if (!send->share.has_met && send->moved < send->bytes)
        return send->moved > before;
    stop_pushing(send);
    finish_if_whole(send);
    return true;
}

static void start_pushing(struct transfer *send)
{
    if (send->stage == TRANSFER_COPYING || send->moved == send->bytes)
        return;
    struct peer *peer = send->peer;
    send->stage = TRANSFER_COPYING;
    outbox_room_wishes += list_is_empty(&peer->matched_sends);
    list_append(&peer->matched_sends, &send->link);
    peer->pump.run = pump;
    task_schedule(&peer->pump);
}

/* What this leaves is the receiver's to copy, unless the kernel has refused it. */
static void write_directly(struct transfer *send)
{
    char *mapped = direct_map(send);
    struct portion next = {0};
    while (!lock_is_wanted() &&
           (next = rendezvous_claim(send, direct_chunk_bytes(send))).bytes > 0) {
        char *here = buffer_start(send->buffer) + next.start;
        if (mapped)
            copy_bytes(mapped + next.start, here, (size_t)next.bytes);
        else if (!direct_ask_kernel(send, true, here, next))
            break;
        send->moved += next.bytes;
        next.bytes = 0;
    }
    if (send->moved > 0)
        outbox_reply(send->peer, PACKET_WRITTEN,
                     (struct reply_body){.to = send->partner, .bytes = send->moved});
    if (next.bytes > 0) {
        send->share.claimed -= round_up(next.bytes, LINE_PAIR);
        rendezvous_give_back(send, next.bytes);
        start_pushing(send);
    }
}

void send_on_matched(const struct reply_body *reply)
{
    struct transfer *send = transfer_of(reply->to);
    send->stage = TRANSFER_MATCHED;
    list_remove(&send->link);
    send->partner = reply->receive;
    send->share.remote = reply->target;
    if (!send->share.is_direct)
        send->share.nanoseconds += reply->reading_cost * (send->bytes / KIB);
    if (!reply->is_direct)
        start_pushing(send);
    else if (direct_can_reach(send))
        write_directly(send);
    finish_if_whole(send);
}

void send_on_read(const struct reply_body *reply)
{
    struct transfer *send = transfer_of(reply->to);
    send->moved += reply->bytes;
    send->share.nanoseconds += reply->nanoseconds;
    if (reply->refused_bytes > 0) {
        rendezvous_give_back(send, reply->refused_bytes);
        start_pushing(send);
    }
    finish_if_whole(send);
}
