#include "shm/pool.h"

#include "shm/heap.h"

enum { NO_CHUNK = -1 };

void pool_init(struct pool *pool, struct segment *segment, int64_t working_bytes,
               int64_t spare_bytes)
{
    *pool = (struct pool){
        .segment = segment,
        .working_count = (int)max64(working_bytes / POOL_CHUNK_BYTES, 2),
        .most_spares = (int)(spare_bytes / POOL_CHUNK_BYTES),
        .current_used = POOL_CHUNK_BYTES,
    };
}

/* The counters come first, and then the chunks. Spare ones must have no pages until used. */
static void take_memory(struct pool *pool)
{
    if (heap_of(pool->segment)->commits_blocks)
        pool->most_spares = 0;
    int64_t count = pool->working_count + pool->most_spares;
    pool->counters_bytes = (uint32_t)round_up(count * LINE_PAIR, PREFETCH_PAGE);
    pool->block = heap_allocate(pool->segment, pool->counters_bytes + count * POOL_CHUNK_BYTES);
    pool->memory = segment_at(pool->segment, pool->block);
    pool->issued = allocate_zeroed((size_t)count, sizeof *pool->issued);
}

static _Atomic uint32_t *counter_of(const struct pool *pool, int chunk)
{
    return (void *)(pool->memory + (size_t)chunk * LINE_PAIR);
}

/* Searches `count` chunks from `first`, starting at the one that *next names. */
static int find_free(struct pool *pool, int first, int count, int *next)
{
    for (int tried = 0; tried < count; tried++) {
        int chunk = first + *next;
        *next = *next + 1 == count ? 0 : *next + 1;
        /* Pairs with the release in pool_return(). */
        uint32_t returned = atomic_load_explicit(counter_of(pool, chunk), memory_order_acquire);
        INVARIANT(pool->issued[chunk] - returned <= POOL_CHUNK_BYTES / CACHE_LINE);
        if (returned == pool->issued[chunk])
            return chunk;
    }
    return NO_CHUNK;
}

bool pool_make_room(struct pool *pool, uint32_t bytes, bool may_use_spares)
{
    if (bytes >= PREFETCH_PAGE)
        pool->current_used = (uint32_t)round_up(pool->current_used, PREFETCH_PAGE);
    if (pool->current_used + bytes <= POOL_CHUNK_BYTES)
        return true;
    if (!pool->memory)
        take_memory(pool);
    int chunk = find_free(pool, 0, pool->working_count, &pool->next_working);
    if (chunk == NO_CHUNK && may_use_spares)
        chunk = find_free(pool, pool->working_count, pool->spare_count, &pool->next_spare);
    if (chunk == NO_CHUNK && may_use_spares && pool->spare_count < pool->most_spares)
        chunk = pool->working_count + pool->spare_count++;
    if (chunk == NO_CHUNK)
        return false;
    __builtin_prefetch(counter_of(pool, pool->next_working));
    pool->current = chunk;
    pool->current_used = 0;
    return true;
}

void *pool_take(struct pool *pool, uint32_t bytes, struct piece *piece)
{
    INVARIANT(bytes > 0 && pool->current_used + bytes <= POOL_CHUNK_BYTES);
    uint32_t chunk = (uint32_t)pool->current;
    uint32_t place = pool->counters_bytes + chunk * POOL_CHUNK_BYTES + pool->current_used;
    *piece = (struct piece){pool->block + place, bytes, place - chunk * LINE_PAIR};
    pool->current_used += (uint32_t)round_up(bytes, CACHE_LINE);
    pool->issued[chunk]++;
    return pool->memory + place;
}
