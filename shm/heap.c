#include "shm/heap.h"

#include <string.h>

enum { LARGE_BLOCK = 64 * KIB };

static struct heap *heap_of(struct segment *segment)
{
    return segment_at(segment, 0);
}

static int64_t alignment_for(size_t bytes)
{
    return bytes >= LARGE_BLOCK ? LARGE_BLOCK : LINE_PAIR;
}

static size_t class_bytes(size_t bytes)
{
    int64_t quarter = ((int64_t)1 << floor_log2(bytes | 1)) / 4;
    return (size_t)round_up(max64((int64_t)bytes, 1), max64(quarter, alignment_for(bytes)));
}

static shm_offset *free_list(struct heap *heap, size_t rounded_bytes)
{
    int doubling = floor_log2(rounded_bytes);
    size_t quarter = (rounded_bytes >> (doubling - 2)) & 3;
    return &heap->free_lists[4 * (size_t)doubling + quarter];
}

void heap_init(struct segment *segment, size_t reserved_bytes)
{
    heap_of(segment)->zone_used[0] = reserved_bytes;
}

/* A free block's first word links to the next one. */
static shm_offset reuse_block(struct segment *segment, size_t bytes)
{
    shm_offset *list = free_list(heap_of(segment), bytes);
    shm_offset block = *list;
    shm_offset *link = block ? segment_try_at(segment, block) : NULL;
    if (!link)
        return 0;
    *list = *link;
    memset(link, 0, bytes >= LARGE_BLOCK ? sizeof *link : bytes);
    return block;
}

static shm_offset carve_block(struct segment *segment, size_t bytes)
{
    struct heap *heap = heap_of(segment);
    for (int zone = 0; zone < SEGMENT_ZONES; zone++) {
        uint64_t skipped = (uint64_t)round_up((int64_t)heap->zone_used[zone], alignment_for(bytes));
        shm_offset block = segment_zone_start(zone) + skipped;
        if (block + bytes > segment_zone_end(zone))
            continue;
        if (block + bytes > segment->capacity || !segment_try_at(segment, block))
            return 0;
        heap->zone_used[zone] = skipped + bytes;
        return block;
    }
    return 0;
}

shm_offset heap_try_allocate(struct segment *segment, size_t bytes)
{
    if (bytes > segment->capacity)
        return 0;
    struct heap *heap = heap_of(segment);
    size_t rounded = class_bytes(bytes);

    futex_lock(&heap->lock);
    shm_offset block = reuse_block(segment, rounded);
    if (!block)
        block = carve_block(segment, rounded);
    futex_unlock(&heap->lock);
    return block;
}

shm_offset heap_allocate(struct segment *segment, size_t bytes)
{
    shm_offset block = heap_try_allocate(segment, bytes);
    if (!block)
        die("cannot get %zu more bytes of shared memory\n"
            "  Raise `ulimit -v` and `ulimit -f`, or use fewer ranks.",
            bytes);
    return block;
}

void heap_free(struct segment *segment, shm_offset block, size_t bytes)
{
    struct heap *heap = heap_of(segment);
    size_t rounded = class_bytes(bytes);
    if (rounded >= LARGE_BLOCK)
        segment_discard(segment, block, rounded);
    shm_offset *link = segment_at(segment, block);
    shm_offset *list = free_list(heap, rounded);

    futex_lock(&heap->lock);
    *link = *list;
    *list = block;
    futex_unlock(&heap->lock);
}
