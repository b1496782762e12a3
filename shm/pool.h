/* A sender's pool of shared chunks, through which bulk data travels.
 *
 * The sender cuts pieces from one chunk after another and counts them. Receivers count them back
 * in the chunk's counter, and a chunk is free when the counts agree. The working set is used
 * round robin, so that a chunk has left its reader's cache before it is written again. A limited
 * number of spare chunks are used only while the whole working set is taken. */
#pragma once

#include "shm/segment.h"

enum { POOL_CHUNK_BYTES = 32 * KIB };

/* Names a piece to its receiver. */
struct piece {
    shm_offset data;
    uint32_t bytes;
    uint32_t distance; /* from its chunk's counter to `data`, or one of the values below */
};

/* For pieces that lie in no pool. */
enum { PIECE_OVERFLOWS, PIECE_IS_SWAPPED };

struct pool {
    struct segment *segment;
    shm_offset block;
    char *memory;
    uint32_t counters_bytes;
    uint32_t *issued; /* from each chunk: the working set, then the spare ones */
    int working_count, spare_count, most_spares;
    int next_working, next_spare;
    int current;
    uint32_t current_used;
};

/* Takes no shared memory until the first piece. */
void pool_init(struct pool *pool, struct segment *segment, int64_t working_bytes,
               int64_t spare_bytes);

/* For a piece of at most POOL_CHUNK_BYTES. False if all chunks that it may use are taken. */
bool pool_make_room(struct pool *pool, uint32_t bytes, bool may_use_spares);

/* Cuts a piece for which there is room, and returns where to write it. */
void *pool_take(struct pool *pool, uint32_t bytes, struct piece *piece);

static inline _Atomic uint32_t *pool_counter_of(const void *data, const struct piece *piece)
{
    return (_Atomic uint32_t *)((uintptr_t)data - piece->distance);
}

/* The receiver calls this when it has read the piece at `data`. */
static inline void pool_return(const void *data, const struct piece *piece)
{
    /* Pairs with the acquire in find_free(): our reads come before the next writes. */
    atomic_fetch_add_explicit(pool_counter_of(data, piece), 1, memory_order_release);
}
