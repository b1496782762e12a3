#include "lib/p2p/outbox.h"

#include "lib/object/observer.h"
#include "lib/p2p/backlog.h"

enum {
    RING_GROWTH = 4,
    LONGEST_SHORT_MESSAGE = KIB,
    /* In a job of up to so many ranks, every pair may have a ring. */
    MOST_RANKS_WITHOUT_DATAGRAMS = 32,
    /* Otherwise each ring that a sender has makes the next cost this many more datagrams, so a few
     * neighbours get theirs at once, and all ranks only after many rounds. */
    DATAGRAMS_PER_RING = 8,
    MOST_DATAGRAMS = 1024,
    /* A blocking send waits rather than leave more than this in full rings. */
    MOST_BYTES_LEFT_BEHIND = MIB,
};

int outbox_room_wishes;
uint64_t unwatched_packet_count;
static int ring_count;

static int64_t short_limit_of(const struct peer *peer)
{
    int64_t fits =
        (int64_t)(ring_longest_record(peer->writer.mask + 1) - sizeof(struct short_packet));
    return min64(min64(fits, LONGEST_SHORT_MESSAGE), transport.eager_limit) + 1;
}

static void set_short_limit(struct peer *peer, int64_t limit)
{
    peer->ring_limit = limit;
    peer->short_limit = IS_OBSERVED(send_starting) || !peer->writer.ring ? 0 : limit;
}

/* Makes a ring, and returns where. */
static shm_offset start_ring(struct ring_writer *writer, uint32_t cells)
{
    shm_offset offset = heap_allocate(&runtime.segment, ring_footprint(cells));
    *writer = ring_start_writing(segment_at(&runtime.segment, offset), cells);
    return offset;
}

void outbox_open_ring(struct peer *peer)
{
    if (peer->writer.ring)
        return;
    ring_count++;
    /* Pairs with the load in read_lane(). The next packet marks the lane as ready. */
    atomic_store(&peer_lanes(peer)[peer->lane],
                 start_ring(&peer->writer, transport.first_ring_cells));
    set_short_limit(peer, short_limit_of(peer));
}

static bool open_ring_if_earned(struct peer *peer)
{
    if (runtime.size <= MOST_RANKS_WITHOUT_DATAGRAMS || peer_is_foreign(peer) ||
        peer->datagram_count >= min64(DATAGRAMS_PER_RING * (ring_count + 1), MOST_DATAGRAMS))
        outbox_open_ring(peer);
    return peer->writer.ring;
}

/* The last ring stays when a burst is over, so only so much growth is allowed. Past that a burst
 * runs through a chain of rings, which the reader frees one by one. */
static uint32_t grow_within_budget(uint32_t cells)
{
    int64_t grown = min64((int64_t)cells * RING_GROWTH, transport.largest_ring_cells);
    if (grown - cells > transport.spare_ring_cells)
        return cells;
    transport.spare_ring_cells -= grown - cells;
    return (uint32_t)grown;
}

/* Those of full rings that the reader has yet to get through, as of the last look for room. */
static int64_t bytes_left_behind(const struct peer *peer)
{
    bool reader_is_on_this_ring = peer->writer.consumed != 0;
    return reader_is_on_this_ring ? 0 : peer->spilled_bytes;
}

/* The move goes in the cell that a full ring keeps free. */
static void move_to_next_ring(struct peer *peer)
{
    uint32_t cells = peer->writer.mask + 1;
    peer->spilled_bytes = bytes_left_behind(peer) + (int64_t)cells * RING_CELL;
    backlog_add_ring(peer, cells);

    struct ring_writer next;
    struct move_packet *packet = ring_reserve(&peer->writer);
    packet->ring = start_ring(&next, grow_within_budget(cells));
    ring_commit(&peer->writer, PACKET_MOVE, sizeof *packet);
    peer->writer = next;
    set_short_limit(peer, backlog_has_room(peer) ? short_limit_of(peer) : 0);
}

void *outbox_reserve_elsewhere(struct peer *peer, size_t bytes)
{
    if (peer->writer.ring) {
        move_to_next_ring(peer);
    } else if (!open_ring_if_earned(peer)) {
        peer->datagram_count++;
        return datagram_reserve(peer, bytes);
    }
    return ring_reserve(&peer->writer);
}

bool outbox_is_congested(struct peer *peer)
{
    /* A pair's datagrams are too few to congest anyone. */
    if (unlikely(!peer->writer.ring) && !open_ring_if_earned(peer)) {
        set_short_limit(peer, short_limit_of(peer));
        return false;
    }
    if (unlikely(peer->ring_limit == 0)) {
        bool reader_is_behind = ring_cells_in_use(&peer->writer) == peer->writer.position;
        if (reader_is_behind)
            return true;
        set_short_limit(peer, short_limit_of(peer));
    }
    return outbox_notes(peer) & NOTE_CONGESTED;
}

bool outbox_is_full(struct peer *peer)
{
    uint32_t cells = peer->writer.mask + 1;
    if (!peer->writer.ring || ring_has_room(&peer->writer, ring_longest_record(cells)))
        return false;
    return cells == transport.largest_ring_cells ||
           bytes_left_behind(peer) >= MOST_BYTES_LEFT_BEHIND || !backlog_has_room(peer);
}
