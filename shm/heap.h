/* The allocator inside a segment. Any process that maps the segment may allocate and free.
 *
 * Sizes round up to one of four classes per doubling, and each class has a free list. Blocks
 * never merge: the file is sparse and large blocks give their pages back when freed, so
 * fragmentation costs offsets, not memory. */
#pragma once

#include "shm/futex.h"
#include "shm/segment.h"

enum { HEAP_CLASSES = 4 * 64 };

/* Sits at offset 0. */
struct heap {
    struct futex_lock lock;
    uint64_t zone_used[SEGMENT_ZONES];
    shm_offset free_lists[HEAP_CLASSES];
};

/* Prepares a new segment whose first `reserved_bytes`, the heap's header included, are taken. */
void heap_init(struct segment *segment, size_t reserved_bytes);

/* A zeroed block that the caller has mapped, or 0 when offsets or address space have run out.
 * Blocks are aligned to LINE_PAIR, and from 64 KiB on to 64 KiB, the largest page size. */
shm_offset heap_try_allocate(struct segment *segment, size_t bytes);

/* As heap_try_allocate(), but ends the process with a message instead of failing. */
shm_offset heap_allocate(struct segment *segment, size_t bytes);

/* `bytes` is what was asked for. */
void heap_free(struct segment *segment, shm_offset block, size_t bytes);
