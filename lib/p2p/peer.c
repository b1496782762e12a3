#include "lib/p2p/peer.h"

#include "lib/p2p/guest.h"
#include "shm/settings.h"

enum {
    SMALLEST_RING = 512,
    LARGEST_FIRST_RING = 32 * KIB,
    LARGEST_RING = MIB,
    FIRST_RINGS_BUDGET = 512 * KIB, /* for one sender */
    SMALLEST_POOL = 256 * KIB,
    LARGEST_POOL = 2 * MIB,
    POOLS_BUDGET = 64 * MIB, /* for the job */
    /* Ranks that share a core empty its cache anyway, and all pools should fit the last one. */
    CROWDED_POOLS_BUDGET = 4 * MIB,
    /* A one-cell message grows this much when it leaves the ring unreceived. */
    CELLS_PER_ARRIVAL = 4,
};

struct peer *world_peers;
struct transport transport;

static uint32_t ring_cells_within(int64_t bytes)
{
    return (1U << floor_log2((uint64_t)max64(bytes, SMALLEST_RING))) / RING_CELL;
}

/* Rings and pools shrink as ranks grow, so that a job's memory grows slower than its pairs. */
static void configure_transport(void)
{
    int64_t ring_bytes = setting_number(SETTING_RING_BYTES);
    int64_t first_ring = min64(FIRST_RINGS_BUDGET / runtime.size, LARGEST_FIRST_RING);
    transport.first_ring_cells = ring_cells_within(ring_bytes ? ring_bytes : first_ring);
    transport.largest_ring_cells = ring_cells_within(ring_bytes ? ring_bytes : LARGEST_RING);

    transport.eager_limit = setting_number(SETTING_EAGER_LIMIT);
    transport.backlog_limit = setting_number(SETTING_BACKLOG_LIMIT);
    transport.spill_limit =
        max64(transport.backlog_limit / runtime.size / CELLS_PER_ARRIVAL, LARGEST_RING);

    int64_t pool_bytes = setting_number(SETTING_POOL_BYTES);
    int64_t budget = runtime.size > runtime.job->cpu_count ? CROWDED_POOLS_BUDGET : POOLS_BUDGET;
    if (!pool_bytes)
        pool_bytes = max64(SMALLEST_POOL, min64(budget / runtime.size, LARGEST_POOL));
    pool_init(&transport.pool, &runtime.segment, pool_bytes);
}

void peer_init(struct peer *peer, struct segment *segment, int rank, int lane)
{
    *peer = (struct peer){
        .segment = segment,
        .process = &job_of(segment)->processes[rank],
        .rank = rank,
        .lane = lane,
    };
    list_init(&peer->matched_sends);
}

void peers_init(void)
{
    configure_transport();
    world_peers = allocate((size_t)runtime.size * sizeof *world_peers);
    for (int rank = 0; rank < runtime.size; rank++)
        peer_init(&world_peers[rank], &runtime.segment, rank, runtime.rank);
}

struct peer *peer_on_lane(int lane)
{
    return lane < JOB_MAX_RANKS ? &world_peers[lane] : guest_on_lane(lane);
}

void peer_release(struct peer *peer)
{
    if (--peer->holders == 0 && peer_is_foreign(peer))
        guests_drop_unheld_soon();
}

void peer_note(struct peer *peer, uint32_t note, bool set)
{
    peer->notes = set ? peer->notes | note : peer->notes & ~note;
    if (peer->reader.ring)
        atomic_store_explicit(&peer->reader.ring->notes, peer->notes, memory_order_relaxed);
}
