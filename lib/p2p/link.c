#include "lib/p2p/link.h"

#include "lib/p2p/backlog.h"

enum { NO_LANE = -1 };

struct link_end {
    bool is_present;
    uint32_t write_position; /* these two count while it is away */
    shm_offset write_ring;
};

struct link {
    struct link_end ends[2]; /* the keeper's, then the other's */
};

/* What `guests` in a process's slot leads to. Of two processes, the one with the lower identity
 * keeps their link, and its lock also guards their two lanes. */
struct guest_table {
    struct futex_lock lock;
    _Atomic uint64_t senders[LINK_MAX_GUESTS]; /* each lane's identity, or 0 */
    struct link links[LINK_MAX_GUESTS];
};

static struct guest_table *table_of(const struct peer *peer)
{
    shm_offset offset =
        heap_allocate_once(peer->segment, &peer->process->guests, sizeof(struct guest_table));
    return segment_at(peer->segment, offset);
}

static bool we_keep_link_to(const struct peer *peer)
{
    return peer_identity(peer_self()) < peer_identity(peer);
}

static struct futex_lock *lock_of_link_to(const struct peer *peer)
{
    return &table_of(we_keep_link_to(peer) ? peer_self() : peer)->lock;
}

static int find_or_claim_lane(const struct peer *sender, const struct peer *receiver)
{
    _Atomic uint64_t *senders = table_of(receiver)->senders;
    uint64_t identity = peer_identity(sender);
    for (int index = 0; index < LINK_MAX_GUESTS; index++)
        if (atomic_load(&senders[index]) == identity)
            return JOB_MAX_RANKS + index;
    for (int index = 0; index < LINK_MAX_GUESTS; index++)
        /* Pairs with the store that freed the lane, whose old ring is gone by then. */
        if (atomic_compare_exchange_strong(&senders[index], &(uint64_t){0}, identity))
            return JOB_MAX_RANKS + index;
    return NO_LANE;
}

static const struct piece *piece_in(const struct ring_record *record)
{
    if ((record->kind & ~PACKET_NOTED) == PACKET_START)
        return &((const struct start_packet *)record)->piece;
    return record->kind == PACKET_PIECE ? &((const struct piece_packet *)record)->piece : NULL;
}

/* Drops what is unread in a ring and frees it. Returns the ring that follows, or 0. */
static shm_offset discard_ring(const struct peer *sender, const struct peer *receiver,
                               shm_offset ring)
{
    struct ring_reader reader = ring_start_reading(segment_at(sender->segment, ring));
    shm_offset next = 0;
    const struct ring_record *record;
    while (!next && (record = ring_peek(&reader))) {
        const struct piece *piece = piece_in(record);
        if (piece && piece->bytes > 0)
            piece_release(sender, receiver, piece);
        if (record->kind == PACKET_MOVE)
            next = ((const struct move_packet *)record)->ring;
        ring_consume(&reader, record);
    }
    if (next)
        backlog_remove_ring(sender, receiver, reader.mask + 1);
    heap_free(sender->segment, ring, ring_footprint(reader.mask + 1));
    return next;
}

static void free_lane(const struct peer *sender, const struct peer *receiver, int lane)
{
    if (lane == NO_LANE)
        return;
    shm_offset ring = atomic_exchange(&peer_lanes(receiver)[lane], 0);
    while (ring)
        ring = discard_ring(sender, receiver, ring);
    /* Pairs with the exchange in find_or_claim_lane(). */
    atomic_store(&table_of(receiver)->senders[lane - JOB_MAX_RANKS], 0);
}

static void take_up_end(struct link_end *end, struct peer *peer)
{
    end->is_present = true;
    if (!end->write_ring)
        return;
    struct ring *ring = segment_at(&runtime.segment, end->write_ring);
    peer->writer = (struct ring_writer){ring, ring->cell_count - 1, end->write_position,
                                        atomic_load(&ring->consumed)};
}

struct link *link_enter(struct peer *peer, int *lane)
{
    bool we_keep = we_keep_link_to(peer);
    struct link *link = NULL;
    futex_lock(lock_of_link_to(peer));
    *lane = find_or_claim_lane(peer, peer_self());
    peer->lane = find_or_claim_lane(peer_self(), peer);
    if (*lane == NO_LANE || peer->lane == NO_LANE) {
        free_lane(peer, peer_self(), *lane);
        free_lane(peer_self(), peer, peer->lane);
    } else {
        link = we_keep ? &table_of(peer_self())->links[*lane - JOB_MAX_RANKS]
                       : &table_of(peer)->links[peer->lane - JOB_MAX_RANKS];
        take_up_end(&link->ends[!we_keep], peer);
    }
    futex_unlock(lock_of_link_to(peer));
    return link;
}

void link_leave(struct link *link, struct peer *peer, int lane)
{
    bool we_keep = we_keep_link_to(peer);
    futex_lock(lock_of_link_to(peer));
    if (peer->reader.ring)
        /* Pairs with the load in read_lane(), and with the exchange that discards the ring. */
        atomic_store(&peer_lanes(peer_self())[lane], peer->reader_offset);
    link->ends[!we_keep] = (struct link_end){
        .write_position = peer->writer.position,
        .write_ring = segment_offset_of(&runtime.segment, peer->writer.ring, 1),
    };
    if (!link->ends[we_keep].is_present) {
        *link = (struct link){0};
        free_lane(peer, peer_self(), lane);
        free_lane(peer_self(), peer, peer->lane);
    }
    futex_unlock(lock_of_link_to(peer));
}
