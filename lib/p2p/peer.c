#include "lib/p2p/peer.h"

#include "shm/settings/settings.h"

enum {
    SMALLEST_RING = 512,
    LARGEST_FIRST_RING = 32 * KIB,
    LARGEST_RING = MIB,
    FIRST_RINGS_BUDGET = 512 * KIB, /* for one sender */
    SMALLEST_POOL = 256 * KIB,
    LARGEST_POOL = 2 * MIB,
    POOLS_PER_CACHE = 8,
    LARGEST_BURST = 128 * KIB,
    POOLS_BUDGET = 64 * MIB, /* for the job */
    SWAPPED_CHUNKS_BUDGET = 16 * MIB,
    /* Every rank may map every pool, so with more ranks the page tables rival the pools. */
    MOST_RANKS_WITH_WHOLE_POOLS = 128,
    /* Ranks that share a core empty its cache anyway, and all pools should fit the last one. */
    CROWDED_POOLS_BUDGET = 4 * MIB,
    /* What a job keeps after a burst, for the next one: so much in spare chunks for each rank that
     * can run at once, and half as much in grown rings. */
    SPARE_BYTES_PER_CPU = 4 * MIB,
    LEAST_RING_GROWTH = 64 * KIB,
    DATAGRAM_BYTES_PER_RANK = 2 * LINE_PAIR,
};

_Static_assert(sizeof(struct start_packet) + sizeof(struct note) <= SMALLEST_RING / 4,
               "a ring takes records of up to a quarter of its size");

struct transport transport;

static uint32_t ring_cells_within(int64_t bytes)
{
    return (1U << floor_log2((uint64_t)max64(bytes, SMALLEST_RING))) / RING_CELL;
}

static int64_t pool_bytes(void)
{
    if (setting_number(SETTING_POOL_BYTES))
        return setting_number(SETTING_POOL_BYTES);
    bool is_crowded = runtime.size > runtime.job->cpu_count;
    if (is_crowded && runtime.size > MOST_RANKS_WITH_WHOLE_POOLS)
        return SMALLEST_POOL / 2;
    int64_t budget = is_crowded ? CROWDED_POOLS_BUDGET : POOLS_BUDGET;
    /* Chunks should pass through a fast shared cache, and otherwise stay in the cores' own. */
    int64_t cache = cpu_has_fast_shared_cache() ? 0 : cpu_private_cache_bytes();
    if (cache > 0 && !is_crowded)
        return max64(cache / POOLS_PER_CACHE, SMALLEST_POOL / 2);
    return max64(SMALLEST_POOL, min64(budget / runtime.size, LARGEST_POOL));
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
    transport.kernel_copy = setting_number(SETTING_KERNEL_COPY);
    transport.burst_bytes = min64(max64(pool_bytes() / 2, POOL_CHUNK_BYTES), LARGEST_BURST);
    int64_t running = min64(runtime.job->cpu_count, runtime.size);
    int64_t spare_bytes = SPARE_BYTES_PER_CPU * running / runtime.size;
    transport.spare_ring_cells = max64(spare_bytes / 2, LEAST_RING_GROWTH) / RING_CELL;
    spare_bytes = min64(spare_bytes, transport.backlog_limit);
    pool_init(&transport.near.pool, &runtime.segment, pool_bytes(), spare_bytes);
    transport.far.pool = transport.near.pool;
    swap_init(&runtime.swap, &runtime.segment, &runtime.job->swap_chunks, runtime.size,
              (int)min64(SWAPPED_CHUNKS_BUDGET / SWAP_CHUNK_BYTES / runtime.size, SWAP_MOST_KEPT));
    pool_init(&transport.datagrams, &runtime.segment, 0, runtime.size * DATAGRAM_BYTES_PER_RANK);
}

void peer_init(struct peer *peer, struct segment *segment, int rank, int lane)
{
    bool is_far =
        segment == &runtime.segment && !job_ranks_are_near(runtime.job, runtime.rank, rank);
    *peer = (struct peer){
        .segment = segment,
        .process = &job_of(segment)->processes[rank],
        .rank = rank,
        .lane = lane,
        .pipeline = is_far ? &transport.far : &transport.near,
        .writer.mask = transport.first_ring_cells - 1,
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

void peer_note(struct peer *peer, uint32_t note, bool set)
{
    peer->notes = set ? peer->notes | note : peer->notes & ~note;
    /* Read in outbox_notes(). A note publishes nothing. */
    if (peer->reader.ring)
        atomic_store_explicit(&peer->reader.ring->notes, peer->notes, memory_order_relaxed);
}
