/* The allocator inside a segment. Any process that maps the segment may allocate and free.
 *
 * Free space is of two kinds, and in each, neighbours merge and the lowest fit is taken. Warm space
 * was freed lately and still has its pages, so a loop that allocates and frees makes no system
 * call. When there are HEAP_WARM_BYTES of it, all turns cold: its pages go back to the kernel, and
 * it reads as zeros. */
#pragma once

#include "shm/extents.h"
#include "shm/os/futex.h"

enum { HEAP_WARM_BYTES = 8 * MIB, HEAP_FIRST_NODES = 2 * SEGMENT_ZONES };

/* Sits at offset 0. */
struct heap {
    struct futex_lock lock;
    bool commits_blocks; /* because the segment is fragile */
    shm_offset start;    /* of the blocks, on a page of their own */
    struct extent_set warm, cold;
    struct extent_store store;
    struct futex_lock room_lock; /* see lib/rma/block.c for these two */
    int64_t unchecked_bytes;
    struct extent first_nodes[HEAP_FIRST_NODES];
};

/* Prepares a new segment whose first `reserved_bytes`, the heap's header included, are taken.
 * Returns false with errno set. */
bool heap_init(struct segment *segment, size_t reserved_bytes);

static inline struct heap *heap_of(struct segment *segment)
{
    return segment_at(segment, 0);
}

/* A zeroed block that the caller has mapped, or 0 when offsets or address space have run out.
 * Blocks are aligned to LINE_PAIR, and from 32 KiB on to PREFETCH_PAGE. A large one has no pages
 * until they are touched, and touching them raises no SIGBUS. */
shm_offset heap_try_allocate(struct segment *segment, size_t bytes);

/* As heap_try_allocate(), but ends the process with a message instead of failing. */
shm_offset heap_allocate(struct segment *segment, size_t bytes);

/* The block that `place` names, which whoever asks first allocates as heap_allocate() does. */
shm_offset heap_allocate_once(struct segment *segment, _Atomic shm_offset *place, size_t bytes);

/* `bytes` is what was asked for. */
void heap_free(struct segment *segment, shm_offset block, size_t bytes);

/* For a block that stays allocated, and whose contents may turn into zeros: gives its pages back,
 * unless they might not be had again. */
void heap_forget(struct segment *segment, shm_offset block, size_t bytes);

/* For blocks that are used from end to end, which stay warm up to a larger size. The first
 * function returns a warm block with its old contents, or 0 if none fits. */
shm_offset heap_try_reuse(struct segment *segment, size_t bytes);
void heap_free_for_reuse(struct segment *segment, shm_offset block, size_t bytes);
