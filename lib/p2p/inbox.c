#include "lib/p2p/inbox.h"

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
    size_t old_bytes = ring_footprint(peer->reader.mask + 1);
    start_reading(peer, packet->ring);
    heap_free(peer->segment, old_ring, old_bytes);
}

static void dispatch(struct peer *peer, const struct ring_record *record)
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
        return;
    }
    ring_consume(&peer->reader, record);
}

/* Stops early when the last posted receive is matched: the next message's receive is probably
 * about to be posted, and the ring is the cheapest place for it to wait. */
static void drain(struct peer *peer)
{
    const struct ring_record *record;
    for (int count = 0; count < MAX_PACKETS_PER_POLL && (record = ring_peek(&peer->reader));
         count++) {
        bool had_posted = queues.posted_count > 0 || peer->continued_receive;
        dispatch(peer, record);
        if (had_posted && queues.posted_count == 0 && !peer->continued_receive)
            break;
    }
    inbox_announce_room(peer);
}

static void open_lane(struct peer *peer, int lane)
{
    if (watched_count < MAX_WATCHED && lane < JOB_MAX_RANKS) {
        watched[watched_count++] = peer;
        peer->notes |= NOTE_WATCHED;
    }
    start_reading(peer, atomic_load(&runtime.process->lanes[lane]));
}

static void answer_knock(int lane)
{
    struct peer *peer = peer_on_lane(lane);
    if (!peer || (!peer->reader.ring && !atomic_load(&runtime.process->lanes[lane])))
        return;
    if (!peer->reader.ring)
        open_lane(peer, lane);
    drain(peer);
    if (ring_peek(&peer->reader))
        process_knock(runtime.process, lane);
}

/* The exchange pairs with the release in process_knock(). A later knock stays set. */
static bool take_knock(_Atomic uint8_t *knock)
{
    return atomic_load_explicit(knock, memory_order_relaxed) && atomic_exchange(knock, 0);
}

static void answer_knocks(void)
{
    struct process *self = runtime.process;
    for (int group = 0; group < JOB_MAX_LANES / JOB_KNOCK_GROUP; group++) {
        if (!take_knock(&self->knocked_groups[group]))
            continue;
        for (int lane = group * JOB_KNOCK_GROUP; lane < (group + 1) * JOB_KNOCK_GROUP; lane++)
            if (take_knock(&self->knocks[lane]))
                answer_knock(lane);
    }
}

static bool anyone_knocked(void)
{
    typedef uint64_t eight_flags __attribute__((may_alias));
    const eight_flags *words = (const void *)runtime.process->knocked_groups;
    uint64_t any = 0;
    for (size_t i = 0; i < sizeof runtime.process->knocked_groups / (sizeof *words); i++)
        any |= __atomic_load_n(&words[i], __ATOMIC_RELAXED);
    return any != 0;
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
    if (unlikely(anyone_knocked())) {
        answer_knocks();
        found = true;
    }
    return found;
}
