/* Chunks that change hands: a reader keeps the chunk that it has read, and sends in it next.
 *
 * Its lines are then in the writer's own cache, so data that flows both ways moves each line
 * between cores once, where a pool moves it there and back. A chunk has no owner. A process makes
 * one now and then if it reads as well as sends, and frees those that it has no room to keep. Data
 * that flows one way finds none, and takes its sender's own memory. */
#pragma once

#include "shm/pool.h"

enum { SWAP_CHUNK_BYTES = POOL_CHUNK_BYTES, SWAP_MOST_KEPT = 16 };

/* Below this, the few lines that a chunk saves cost less than naming it. */
enum { SHORTEST_SWAP = 640 };

struct swap {
    struct segment *segment;
    _Atomic int32_t *chunks_in_job; /* unreceived messages hold some, so the count is limited */
    int32_t most_in_job;
    int most_kept, kept_count;
    int reads_due;        /* of other memory, before it may make a chunk */
    uint64_t taken_count; /* a statistic */
    shm_offset kept[SWAP_MOST_KEPT];
};

/* All of a job's processes pass the same arguments. All zeros is a swap that never has a chunk. */
void swap_init(struct swap *swap, struct segment *segment, _Atomic int32_t *chunks_in_job,
               int process_count, int most_kept);

bool swap_make_chunk(struct swap *swap);
void swap_free_chunk(const struct swap *swap, shm_offset chunk);

/* Whether swap_take() may be called. */
static inline bool swap_has_chunk(struct swap *swap)
{
    return swap->kept_count > 0 || (swap->reads_due == 0 && swap_make_chunk(swap));
}

/* The latest is the likeliest to be in the cache. */
static inline shm_offset swap_take(struct swap *swap)
{
    INVARIANT(swap->kept_count > 0);
    swap->taken_count++;
    return swap->kept[--swap->kept_count];
}

/* Call after reading all that was written to a chunk, or with 0 after reading other memory. */
static inline void swap_note_read(struct swap *swap, shm_offset chunk)
{
    if (!chunk) {
        if (swap->reads_due > 0)
            swap->reads_due--;
    } else if (swap->kept_count < swap->most_kept) {
        swap->kept[swap->kept_count++] = chunk;
    } else {
        swap_free_chunk(swap, chunk);
    }
}
