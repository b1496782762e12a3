#include "lib/p2p/inbox.h"

#include "lib/p2p/backlog.h"
#include "lib/p2p/receive.h"
#include "lib/p2p/send.h"

enum {
    /* The busiest senders' rings are polled directly, which saves the entrance's cache misses. */
    MAX_WATCHED = 16,
    /* When an unwatched sender has filled so many cells, it displaces those far behind it. */
    REVIEW_CELLS = 1024,
    IDLER_CELLS = REVIEW_CELLS / 4,
    /* So that one busy sender cannot keep a poll from ending. */
    MAX_PACKETS_PER_POLL = 64,
};

HOT_DATA static struct peer *watched[MAX_WATCHED];
HOT_DATA static int watched_count;
static struct peer *guests[JOB_MAX_LANES - JOB_MAX_RANKS];

static void start_reading(struct peer *peer, shm_offset ring)
{
    peer->reader_offset = ring;
    peer->reader = ring_start_reading(segment_at(peer->segment, ring));
    peer->reviewed_position = peer->reader.position;
    peer_note(peer, 0, true);
}

static void follow_move(struct peer *peer, const struct move_packet *packet)
{
    shm_offset old_ring = peer->reader_offset;
    uint32_t old_cells = peer->reader.mask + 1;
    start_reading(peer, packet->ring);
    backlog_remove_ring(peer, peer_self(), old_cells);
    heap_free(peer->segment, old_ring, ring_footprint(old_cells));
}

/* Returns false if the packet was a move, which has freed its ring. */
static ALWAYS_INLINE bool dispatch(struct peer *peer, const struct ring_record *record)
{
    const void *packet = record;
    const struct reply_body *reply = &((const struct reply_packet *)record)->reply;
    switch (record->kind) {
    case PACKET_SHORT:
        receive_on_short(peer, packet);
        break;
    case PACKET_SHORT_OFFER:
    case PACKET_START:
        receive_on_offer(peer, packet);
        break;
    default:
        receive_on_noted(peer, packet);
        break;
    case PACKET_PIECE:
        receive_on_piece(peer, packet);
        break;
    case PACKET_MATCHED:
        send_on_matched(reply);
        break;
    case PACKET_READ:
        send_on_read(reply);
        break;
    case PACKET_WRITTEN:
        receive_on_written(reply);
        break;
    case PACKET_CANCEL:
        receive_on_cancel(packet);
        break;
    case PACKET_MOVE:
        follow_move(peer, packet);
        return false;
    }
    return true;
}

static void deliver_datagram(struct peer *sender, const struct ring_record *packet)
{
    dispatch(sender, packet);
    inbox_announce_room(sender);
}

/* A peer that keeps us reading its long message must not go without the pieces of ours. */
static bool must_turn_to_sends(int64_t piece_bytes)
{
    return unlikely(outbox_room_wishes > 0) && piece_bytes >= transport.burst_bytes;
}

/* Stops early when the last posted receive is matched: the next message's receive is probably
 * about to be posted, and the ring is the cheapest place for it to wait. */
HOT static void drain(struct peer *peer)
{
    const struct ring_record *record;
    int64_t piece_bytes = 0;
    for (int count = 0; count < MAX_PACKETS_PER_POLL && (record = ring_peek(&peer->reader));
         count++) {
        bool had_posted = queues.posted_count > 0 || peer->continued_receive;
        if (record->kind == PACKET_PIECE)
            piece_bytes += ((const struct piece_packet *)record)->piece.bytes;
        if (dispatch(peer, record))
            ring_consume(&peer->reader, record);
        if (must_turn_to_sends(piece_bytes) ||
            (had_posted && queues.posted_count == 0 && !peer->continued_receive))
            break;
    }
    inbox_announce_room(peer);
}

static uint32_t cells_since_review(const struct peer *peer)
{
    return peer->reader.position - peer->reviewed_position;
}

static void stop_watching_idlers(void)
{
    int earlier_count = watched_count;
    for (int i = watched_count - 1; i >= 0; i--) {
        struct peer *peer = watched[i];
        if (cells_since_review(peer) >= IDLER_CELLS)
            continue;
        watched[i] = watched[--watched_count];
        peer_note(peer, NOTE_WATCHED, false);
        entrance_mark_ready(&runtime.process->entrance, peer->rank);
    }
    for (int rank = 0; rank < runtime.size; rank++)
        world_peers[rank].reviewed_position = world_peers[rank].reader.position;
    /* Pairs with the fence in outbox_commit_to_ring(): either a sender sees that it has to mark its
     * lane, or our own mark leads us to its packet. */
    atomic_thread_fence(memory_order_seq_cst);
    if (watched_count < earlier_count)
        doorbell_fence_wakers();
}

static void watch_if_deserved(struct peer *peer)
{
    if (watched_count == MAX_WATCHED && cells_since_review(peer) >= REVIEW_CELLS)
        stop_watching_idlers();
    if (watched_count < MAX_WATCHED) {
        watched[watched_count++] = peer;
        peer_note(peer, NOTE_WATCHED, true);
    }
}

void inbox_set_guest(int lane, struct peer *guest)
{
    guests[lane - JOB_MAX_RANKS] = guest;
    /* An earlier link to the same process may have left packets, whose mark found nobody. */
    entrance_mark_ready(&runtime.process->entrance, lane);
}

struct peer *peer_on_lane(int lane)
{
    if (lane >= JOB_MAX_RANKS)
        return guests[lane - JOB_MAX_RANKS];
    return lane < runtime.size ? &world_peers[lane] : NULL;
}

static bool open_lane(struct peer *peer, int lane)
{
    /* Pairs with the stores in outbox_open_ring() and link_leave(). */
    shm_offset ring = atomic_load(&peer_lanes(peer_self())[lane]);
    if (!ring)
        return false;
    /* The sender's datagrams all came before its ring. */
    datagrams_read(deliver_datagram);
    start_reading(peer, ring);
    return true;
}

/* The mark may have been for another lane. */
static void read_lane(int lane)
{
    struct peer *peer = peer_on_lane(lane);
    if (!peer || (!peer->reader.ring && !open_lane(peer, lane)) || !ring_peek(&peer->reader))
        return;
    drain(peer);
    if (lane < JOB_MAX_RANKS && !(peer->notes & NOTE_WATCHED))
        watch_if_deserved(peer);
    if (ring_peek(&peer->reader))
        entrance_mark_ready(&runtime.process->entrance, lane);
}

static void answer_entrance(void)
{
    datagrams_read(deliver_datagram);
    for (int word = 0; word < ENTRANCE_WORDS; word++) {
        uint64_t ready = entrance_take(&runtime.process->entrance.ready[word]);
        for (; ready; ready &= ready - 1)
            for (int lane = 64 * word + __builtin_ctzll(ready); lane < JOB_MAX_LANES;
                 lane += ENTRANCE_BITS)
                read_lane(lane);
    }
}

HOT bool inbox_poll(void)
{
    bool found = false;
    for (int i = 0; i < watched_count; i++) {
        if (ring_peek(&watched[i]->reader)) {
            drain(watched[i]);
            found = true;
        }
    }
    if (unlikely(!entrance_is_quiet(&runtime.process->entrance))) {
        answer_entrance();
        found = true;
    }
    return found;
}
