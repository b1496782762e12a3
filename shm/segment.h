/* A job's shared segment: one sparse file with no name, mapped zone by zone on first use.
 *
 * Zone 0 is the first 32 MiB, and each later zone is as large as all before it together. No
 * block spans two zones, so a process maps little more than it uses and never moves a mapping.
 * Shared structures refer to each other by offset, because addresses differ between processes. */
#pragma once

#include "shm/base/base.h"

#include <stdatomic.h>

/* Offset 0 is the heap's own header, so 0 can mean "none". */
typedef uint64_t shm_offset;

enum { SEGMENT_FIRST_ZONE_BITS = 25, SEGMENT_ZONES = 20 };

struct segment {
    int fd;
    bool is_fragile; /* touching a page may raise SIGBUS; known only to the creator */
    bool is_private; /* see segment_make_private() */
    uint64_t capacity;
    _Atomic(char *) zones[SEGMENT_ZONES];
};

/* These return false with errno set. The descriptor is closed on exec. */
bool segment_create(struct segment *segment);
bool segment_adopt(struct segment *segment, int fd);
void segment_close(struct segment *segment);

/* Nothing in this process may point into the zone. It is mapped again on its next use. */
void segment_unmap_zone(struct segment *segment, int zone);

/* From now on, what this process writes from the page at `start` on is its own, and it sees no
 * later change to a page that it has written. Returns false with errno set. */
bool segment_make_private(struct segment *segment, shm_offset start);

static inline int segment_zone_of(shm_offset offset)
{
    return floor_log2((offset >> (SEGMENT_FIRST_ZONE_BITS - 1)) | 1);
}

static inline shm_offset segment_zone_end(int zone)
{
    return (shm_offset)1 << (SEGMENT_FIRST_ZONE_BITS + zone);
}

static inline shm_offset segment_zone_start(int zone)
{
    return zone == 0 ? 0 : segment_zone_end(zone - 1);
}

/* The address of `offset`, or NULL when address space has run out. */
void *segment_try_at(struct segment *segment, shm_offset offset);

/* As segment_try_at(), but ends the process with a message instead of failing. */
void *segment_map_or_die(struct segment *segment, shm_offset offset);

static inline void *segment_at(struct segment *segment, shm_offset offset)
{
    int zone = segment_zone_of(offset);
    char *base = atomic_load_explicit(&segment->zones[zone], memory_order_acquire);
    if (unlikely(!base))
        return segment_map_or_die(segment, offset);
    return base + (offset - segment_zone_start(zone));
}

/* The offset of `bytes` bytes at `address`, or 0 when they are not wholly in the segment. */
shm_offset segment_offset_of(const struct segment *segment, const void *address, size_t bytes);

/* Takes the pages of a range now. Returns false with errno set if the system has none. */
bool segment_commit(struct segment *segment, shm_offset offset, size_t bytes);

/* Copies from the segment without mapping its pages. */
void segment_read(struct segment *segment, shm_offset offset, void *copy, size_t bytes);

/* Gives whole pages back to the kernel. The range reads as zeros afterwards. */
void segment_discard(struct segment *segment, shm_offset offset, size_t bytes);
