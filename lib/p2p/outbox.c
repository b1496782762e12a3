#include "lib/p2p/outbox.h"

#include "lib/p2p/routes.h"

enum { RING_GROWTH = 4, LONGEST_SHORT_MESSAGE = KIB };

static int64_t short_limit_of(const struct peer *peer)
{
    int64_t fits =
        (int64_t)(ring_longest_record(peer->writer.mask + 1) - sizeof(struct short_packet));
    return min64(min64(fits, LONGEST_SHORT_MESSAGE), transport.eager_limit) + 1;
}

static void set_short_limit(struct peer *peer, int64_t limit)
{
    peer->ring_limit = limit;
    peer->short_limit = routes.cancel ? 0 : limit;
}

/* The move goes in the cell that a full ring keeps free. The reader frees the old ring. */
static void leave_ring(struct peer *peer, shm_offset next_ring)
{
    bool reader_is_on_this_ring = peer->writer.consumed != 0;
    if (reader_is_on_this_ring)
        peer->spilled_bytes = 0;
    peer->spilled_bytes += ((int64_t)peer->writer.mask + 1) * RING_CELL;

    struct move_packet *packet = ring_reserve(&peer->writer);
    packet->ring = next_ring;
    ring_commit(&peer->writer, PACKET_MOVE, sizeof *packet);
}

void outbox_add_ring(struct peer *peer)
{
    uint32_t cells = transport.first_ring_cells;
    if (peer->writer.ring)
        cells = (uint32_t)min64((int64_t)(peer->writer.mask + 1) * RING_GROWTH,
                                transport.largest_ring_cells);
    shm_offset offset = heap_allocate(&runtime.segment, ring_footprint(cells));
    struct ring_writer writer = ring_start_writing(segment_at(&runtime.segment, offset), cells);

    /* The knock that follows the next packet tells the reader. */
    if (peer->writer.ring)
        leave_ring(peer, offset);
    else
        atomic_store(&peer->process->lanes[peer->lane], offset);
    peer->writer = writer;
    set_short_limit(peer, peer->spilled_bytes > transport.spill_limit ? 0 : short_limit_of(peer));
}

void outbox_reply(struct peer *peer, enum packet_kind kind, transfer_token send,
                  transfer_token receive)
{
    struct reply_packet *packet = outbox_reserve(peer, sizeof *packet);
    packet->send = send;
    packet->receive = receive;
    outbox_commit(peer, kind, sizeof *packet);
}

bool outbox_is_congested(struct peer *peer)
{
    outbox_open(peer);
    if (unlikely(peer->ring_limit == 0)) {
        bool reader_is_behind = ring_cells_in_use(&peer->writer) == peer->writer.position;
        if (reader_is_behind)
            return true;
        peer->spilled_bytes = 0;
        set_short_limit(peer, short_limit_of(peer));
    }
    return outbox_notes(peer) & NOTE_CONGESTED;
}

bool outbox_is_full(struct peer *peer)
{
    uint32_t cells = peer->writer.mask + 1;
    return peer->writer.ring && cells == transport.largest_ring_cells &&
           !ring_has_room(&peer->writer, ring_longest_record(cells));
}
