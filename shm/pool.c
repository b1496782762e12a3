#include "shm/pool.h"

#include "shm/heap.h"

enum { LARGEST_SPARE_BATCH = 16, NO_CHUNK = -1 };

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

/* The counters come first, and then the chunks. */
static void add_chunks(struct pool *pool, int count)
{
    size_t counters_bytes = (size_t)round_up((int64_t)count * LINE_PAIR, PREFETCH_PAGE);
    shm_offset block =
        heap_allocate(pool->segment, counters_bytes + (size_t)count * POOL_CHUNK_BYTES);
    size_t total = (size_t)pool->chunk_count + (size_t)count;
    pool->chunks = reallocate(pool->chunks, total * sizeof *pool->chunks);
    for (size_t i = 0; i < (size_t)count; i++) {
        shm_offset counter = block + i * LINE_PAIR;
        shm_offset data = block + counters_bytes + i * POOL_CHUNK_BYTES;
        pool->chunks[pool->chunk_count++] = (struct pool_chunk){
            .offset = data,
            .returned = segment_at(pool->segment, counter),
            .distance = (uint32_t)(data - counter),
        };
    }
}

static bool chunk_is_free(const struct pool_chunk *chunk)
{
    /* The first test leaves the pages of an unused chunk untouched. The acquire pairs with
     * the release in pool_return(). */
    uint32_t returned =
        chunk->issued ? atomic_load_explicit(chunk->returned, memory_order_acquire) : 0;
    INVARIANT(chunk->issued - returned <= POOL_CHUNK_BYTES / CACHE_LINE);
    return returned == chunk->issued;
}

/* Searches `count` chunks from `first`, starting at the one that *next names. */
static int find_free(struct pool *pool, int first, int count, int *next)
{
    for (int tried = 0; tried < count; tried++) {
        int index = first + *next;
        *next = *next + 1 == count ? 0 : *next + 1;
        if (chunk_is_free(&pool->chunks[index]))
            return index;
    }
    return NO_CHUNK;
}

static int find_spare_chunk(struct pool *pool)
{
    int spare_count = pool->chunk_count - pool->working_count;
    int index = find_free(pool, pool->working_count, spare_count, &pool->next_spare);
    if (index != NO_CHUNK || spare_count == pool->most_spares)
        return index;
    int batch =
        (int)min64(min64(spare_count + 1, LARGEST_SPARE_BATCH), pool->most_spares - spare_count);
    add_chunks(pool, batch);
    pool->next_spare = batch > 1 ? spare_count + 1 : 0;
    return pool->working_count + spare_count;
}

static bool open_chunk(struct pool *pool, bool may_use_spares)
{
    if (pool->chunk_count == 0)
        add_chunks(pool, pool->working_count);
    int index = find_free(pool, 0, pool->working_count, &pool->next_working);
    if (index == NO_CHUNK && may_use_spares)
        index = find_spare_chunk(pool);
    if (index == NO_CHUNK)
        return false;
    __builtin_prefetch(pool->chunks[pool->next_working].returned);
    pool->current = index;
    pool->current_used = 0;
    return true;
}

bool pool_make_room(struct pool *pool, uint32_t bytes, bool may_use_spares)
{
    if (bytes >= PREFETCH_PAGE)
        pool->current_used = (uint32_t)round_up(pool->current_used, PREFETCH_PAGE);
    return pool->current_used + bytes <= POOL_CHUNK_BYTES || open_chunk(pool, may_use_spares);
}

void *pool_take(struct pool *pool, uint32_t bytes, struct piece *piece)
{
    struct pool_chunk *chunk = &pool->chunks[pool->current];
    uint32_t distance = chunk->distance + pool->current_used;
    *piece = (struct piece){chunk->offset + pool->current_used, bytes, distance};
    pool->current_used += (uint32_t)round_up(bytes, CACHE_LINE);
    INVARIANT(bytes > 0 && pool->current_used <= POOL_CHUNK_BYTES);
    chunk->issued++;
    return (char *)chunk->returned + distance;
}
