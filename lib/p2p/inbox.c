#include "lib/p2p/inbox.h"

#include "lib/p2p/backlog.h"
#include "lib/p2p/direct.h"
#include "lib/p2p/receive.h"
#include "lib/p2p/send.h"

enum {
    /* The first senders' rings are polled directly, which saves the knock's cache misses. */
    MAX_WATCHED = 16,
    /* So that one busy sender cannot keep a poll from ending. */
    MAX_PACKETS_PER_POLL = 64,
};

static struct peer *watched[MAX_WATCHED];
static int watched_count;

static void start_reading(struct peer *peer, shm_offset ring)
{
    peer->reader_offset = ring;
    peer->reader = ring_start_reading(segment_at(peer->segment, ring));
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
    switch ((enum packet_kind)record->kind) {
    case PACKET_SHORT:
        receive_on_short(peer, packet);
        break;
    case PACKET_START:
        receive_on_start(peer, packet);
        break;
    case PACKET_NOTED:
        receive_on_noted(peer, record);
        break;
    case PACKET_PIECE:
        receive_on_piece(peer, packet);
        break;
    case PACKET_MATCHED:
        send_on_matched(packet);
        break;
    case PACKET_HELP:
        direct_on_help(packet);
        break;
    case PACKET_HELPED:
        direct_on_helped(packet);
        break;
    case PACKET_FINISHED:
        send_on_finished(packet);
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

static void deliver_letter(struct peer *sender, const struct ring_record *packet)
{
    dispatch(sender, packet);
    inbox_announce_room(sender);
}

/* Stops early when the last posted receive is matched: the next message's receive is probably
 * about to be posted, and the ring is the cheapest place for it to wait. */
static void drain(struct peer *peer)
{
    const struct ring_record *record;
    for (int count = 0; count < MAX_PACKETS_PER_POLL && (record = ring_peek(&peer->reader));
         count++) {
        bool had_posted = queues.posted_count > 0 || peer->continued_receive;
        if (dispatch(peer, record))
            ring_consume(&peer->reader, record);
        if (had_posted && queues.posted_count == 0 && !peer->continued_receive)
            break;
    }
    inbox_announce_room(peer);
}

/* The sender's letters all came before its ring. */
static void open_lane(struct peer *peer, int lane, shm_offset ring)
{
    letters_read(deliver_letter);
    if (watched_count < MAX_WATCHED && lane < JOB_MAX_RANKS) {
        watched[watched_count++] = peer;
        peer->notes |= NOTE_WATCHED;
    }
    start_reading(peer, ring);
}

/* The knock may have been for another lane. */
static void answer_knock(int lane)
{
    struct peer *peer = peer_on_lane(lane);
    if (peer && !peer->reader.ring) {
        /* Pairs with the stores in outbox_open_ring() and link_leave(). */
        shm_offset ring = atomic_load(&runtime.process->lanes[lane]);
        if (ring)
            open_lane(peer, lane, ring);
    }
    if (!peer || !peer->reader.ring || !ring_peek(&peer->reader))
        return;
    drain(peer);
    if (ring_peek(&peer->reader))
        process_knock(runtime.process, lane);
}

static void answer_entrance(void)
{
    letters_read(deliver_letter);
    for (int word = 0; word < ENTRANCE_WORDS; word++) {
        uint64_t knocks = entrance_take(&runtime.process->entrance.knocks[word]);
        for (; knocks; knocks &= knocks - 1)
            for (int lane = 64 * word + __builtin_ctzll(knocks); lane < JOB_MAX_LANES;
                 lane += ENTRANCE_KNOCKS)
                answer_knock(lane);
    }
}

bool inbox_poll(void)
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
