/* Blocks that do not fit a slot pass through their writer's staging area, which serves all of its
 * communicators. Room there belongs to a publication until every reader has taken its block. */
#pragma once

#include "shm/segment.h"

/* A count of bytes that means "all there will be". */
#define ALL_BYTES INT64_MAX

enum { SWAPPED_PANES = 8 };

/* One block on its way. A long one goes round and round a shorter window. If it has one reader, a
 * swapped chunk may stand in for any of the window's first panes, which are as long as a chunk. */
struct stream {
    int64_t bytes;
    shm_offset data;
    int32_t window_bytes;
    bool is_lent; /* `data` is the writer's own buffer, and there is no window */
    bool has_chunks;
    _Atomic int64_t written;
    shm_offset
        chunks[SWAPPED_PANES]; /* or 0; each is set before its pane's first byte is written */
};

/* The start of a publication's room. */
struct staged {
    int64_t room_bytes;
    int64_t rank_count;
    _Atomic int64_t taken[]; /* by each rank; the writer's says whether it has let go */
};

/* The most room for each block of a publication, if its readers may hold the writer up. */
int64_t staging_window_bytes(int block_count, bool is_crowded);

/* Returns room in which no rank has anything to take yet, or NULL if there is none. */
struct staged *staging_take(int rank_count, int64_t bytes);
shm_offset staging_offset_of(const void *address);

static inline int64_t staged_heading_bytes(int64_t rank_count)
{
    return round_up((int64_t)sizeof(struct staged) + rank_count * (int64_t)sizeof(int64_t),
                    CACHE_LINE);
}

/* Where each rank's stream is described, if readers get different blocks. */
static inline struct stream *staged_streams(struct staged *staged, int rank_count)
{
    return (struct stream *)((char *)staged + staged_heading_bytes(rank_count));
}

/* For `written` and `taken`. The release pairs with the acquire in count_read(). */
static inline void count_show(_Atomic int64_t *count, int64_t bytes)
{
    INVARIANT(atomic_load_explicit(count, memory_order_relaxed) <= bytes);
    atomic_store_explicit(count, bytes, memory_order_release);
}

static inline int64_t count_read(const _Atomic int64_t *count)
{
    return atomic_load_explicit(count, memory_order_acquire);
}
