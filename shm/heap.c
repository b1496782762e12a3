#include "shm/heap.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    SMALLEST_PAGED_BLOCK = 32 * KIB,
    /* The library's larger blocks are sparse, and zeroing a warm one would fill it. */
    LARGEST_DENSE_BLOCK = 64 * KIB,
    LARGEST_WARM_BLOCK = HEAP_WARM_BYTES / 2,
    SMALLEST_NODE_BATCH = 8 * KIB,
};

static struct extents warm_space(struct segment *segment)
{
    return (struct extents){segment, &heap_of(segment)->store, &heap_of(segment)->warm};
}

static struct extents cold_space(struct segment *segment)
{
    return (struct extents){segment, &heap_of(segment)->store, &heap_of(segment)->cold};
}

static size_t rounded(size_t bytes)
{
    bool is_paged = bytes >= SMALLEST_PAGED_BLOCK;
    return (size_t)round_up(max64((int64_t)bytes, 1), is_paged ? EXTENT_PAGE : LINE_PAIR);
}

static shm_offset find_in(struct extents space, size_t bytes)
{
    return extents_find(space, bytes, bytes >= SMALLEST_PAGED_BLOCK);
}

bool heap_init(struct segment *segment, size_t reserved_bytes)
{
    shm_offset start = (shm_offset)round_up((int64_t)reserved_bytes, sysconf(_SC_PAGESIZE));
    if (start > segment->capacity) {
        errno = EFBIG;
        return false;
    }
    if (segment->is_fragile && !segment_commit(segment, 0, start))
        return false;
    struct heap *heap = heap_of(segment);
    heap->commits_blocks = segment->is_fragile;
    heap->start = start;
    heap->store.untouched = (struct span){offsetof(struct heap, first_nodes), sizeof *heap};
    for (int zone = 0; zone < SEGMENT_ZONES; zone++) {
        shm_offset end = (shm_offset)min64((int64_t)segment_zone_end(zone),
                                           (int64_t)(segment->capacity & -(shm_offset)LINE_PAIR));
        if (start < end)
            extents_add(cold_space(segment), (struct span){start, end});
        start = segment_zone_end(zone);
    }
    return true;
}

/* Under `ulimit -v`, a zone that is all free makes way for one that is needed. */
static bool map_block(struct segment *segment, shm_offset block)
{
    if (likely(segment_try_at(segment, block)))
        return true;
    for (int zone = 1; zone < SEGMENT_ZONES; zone++) {
        struct span unused = extents_around(cold_space(segment), segment_zone_start(zone));
        if (unused.end == segment_zone_end(zone))
            segment_unmap_zone(segment, zone);
    }
    return segment_try_at(segment, block);
}

static shm_offset take_cold(struct segment *segment, size_t bytes, bool in_pages)
{
    shm_offset block = extents_find(cold_space(segment), bytes, in_pages);
    if (!block || !map_block(segment, block))
        return 0;
    if (heap_of(segment)->commits_blocks && !segment_commit(segment, block, bytes))
        return 0;
    extents_cut(cold_space(segment), (struct span){block, block + bytes});
    return block;
}

/* Makes sure that the next change to either kind of space has a node. A batch comes from the front
 * of a stretch, which needs none. */
static bool have_node(struct segment *segment)
{
    struct heap *heap = heap_of(segment);
    if (likely(extent_store_has_node(&heap->store)))
        return true;
    size_t used_bytes = (size_t)(heap->warm.count + heap->cold.count) * sizeof(struct extent);
    size_t bytes = (size_t)round_up((int64_t)used_bytes / 2, SMALLEST_NODE_BATCH);
    shm_offset batch = take_cold(segment, bytes, false);
    if (batch)
        heap->store.untouched = (struct span){batch, batch + bytes};
    return batch;
}

/* Discards the span, and the rest of its first and last page where that is cold too. */
static void add_cold(struct segment *segment, struct span span)
{
    int64_t page = sysconf(_SC_PAGESIZE);
    struct span whole = extents_add(cold_space(segment), span);
    int64_t start = max64((int64_t)whole.start, (int64_t)span.start / page * page);
    int64_t end = min64((int64_t)whole.end, round_up((int64_t)span.end, page));
    segment_discard(segment, (shm_offset)start, (size_t)(end - start));
}

/* Each stretch leaves its node for the next step. */
static void cool_all(struct segment *segment)
{
    for (shm_offset start; (start = find_in(warm_space(segment), 1));) {
        struct span span = extents_around(warm_space(segment), start);
        extents_cut(warm_space(segment), span);
        add_cold(segment, span);
    }
}

/* A block in a higher zone than it needs would make every process that uses it map that zone. */
static shm_offset take_warm(struct segment *segment, size_t bytes)
{
    shm_offset block = find_in(warm_space(segment), bytes);
    if (!block)
        return 0;
    if (segment_zone_of(block) > 0) {
        shm_offset cold = find_in(cold_space(segment), bytes);
        if ((cold && segment_zone_of(cold) < segment_zone_of(block)) || !map_block(segment, block))
            return 0;
    }
    extents_cut(warm_space(segment), (struct span){block, block + bytes});
    return block;
}

shm_offset heap_try_reuse(struct segment *segment, size_t bytes)
{
    if (bytes > LARGEST_WARM_BLOCK)
        return 0;
    futex_lock(&heap_of(segment)->lock);
    shm_offset block = have_node(segment) ? take_warm(segment, rounded(bytes)) : 0;
    futex_unlock(&heap_of(segment)->lock);
    return block;
}

static shm_offset take_fresh(struct segment *segment, size_t bytes)
{
    return have_node(segment) ? take_cold(segment, bytes, bytes >= SMALLEST_PAGED_BLOCK) : 0;
}

shm_offset heap_try_allocate(struct segment *segment, size_t bytes)
{
    if (bytes > segment->capacity)
        return 0;
    bytes = rounded(bytes);
    shm_offset block = bytes <= LARGEST_DENSE_BLOCK ? heap_try_reuse(segment, bytes) : 0;
    if (block) {
        memset(segment_at(segment, block), 0, bytes);
        return block;
    }

    /* Warm stretches may be all that cuts up a place for a large block, or for the last one. */
    futex_lock(&heap_of(segment)->lock);
    if (bytes <= LARGEST_WARM_BLOCK)
        block = take_fresh(segment, bytes);
    if (!block) {
        cool_all(segment);
        block = take_fresh(segment, bytes);
    }
    futex_unlock(&heap_of(segment)->lock);
    return block;
}

shm_offset heap_allocate(struct segment *segment, size_t bytes)
{
    shm_offset block = heap_try_allocate(segment, bytes);
    if (!block)
        die("cannot get %zu more bytes of shared memory\n"
            "  Free some memory, raise `ulimit -v` and `ulimit -f`, or use fewer ranks.",
            bytes);
    return block;
}

/* Each stretch may keep two pages that it only has a part of. */
static bool is_too_warm(const struct heap *heap)
{
    return heap->warm.bytes + heap->warm.count * 2 * EXTENT_PAGE > HEAP_WARM_BYTES;
}

/* If not even a node can be had, the offsets are lost. */
static void release(struct segment *segment, shm_offset block, size_t bytes, bool stays_warm)
{
    struct heap *heap = heap_of(segment);
    struct span span = {block, block + rounded(bytes)};
    /* This is the slow part, and needs no lock. */
    if (!stays_warm)
        segment_discard(segment, block, span.end - block);
    futex_lock(&heap->lock);
    INVARIANT(block >= heap->start && block % LINE_PAIR == 0);
    INVARIANT(segment_zone_of(block) == segment_zone_of(span.end - 1));
    INVARIANT(!extents_around(warm_space(segment), block).end &&
              !extents_around(cold_space(segment), block).end);
    if (have_node(segment))
        extents_add(stays_warm ? warm_space(segment) : cold_space(segment), span);
    if (is_too_warm(heap))
        cool_all(segment);
    futex_unlock(&heap->lock);
}

void heap_free(struct segment *segment, shm_offset block, size_t bytes)
{
    release(segment, block, bytes, bytes <= LARGEST_DENSE_BLOCK);
}

shm_offset heap_allocate_once(struct segment *segment, _Atomic shm_offset *place, size_t bytes)
{
    /* Pairs with the exchange below, in whichever process won it. */
    shm_offset existing = atomic_load(place);
    if (existing)
        return existing;
    shm_offset fresh = heap_allocate(segment, bytes);
    if (atomic_compare_exchange_strong(place, &existing, fresh))
        return fresh;
    heap_free(segment, fresh, bytes);
    return existing;
}

void heap_forget(struct segment *segment, shm_offset block, size_t bytes)
{
    if (!heap_of(segment)->commits_blocks)
        segment_discard(segment, block, bytes);
}

void heap_free_for_reuse(struct segment *segment, shm_offset block, size_t bytes)
{
    release(segment, block, bytes, bytes <= LARGEST_WARM_BLOCK);
}
