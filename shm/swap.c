#include "shm/swap.h"

#include "shm/heap.h"

/* A process that only passes data on loses every chunk that it makes, so making one is rare. */
enum { READS_PER_NEW_CHUNK = 16 };

void swap_init(struct swap *swap, struct segment *segment, _Atomic int32_t *chunks_in_job,
               int process_count, int most_kept)
{
    INVARIANT(most_kept <= SWAP_MOST_KEPT);
    *swap = (struct swap){
        .segment = segment,
        .chunks_in_job = chunks_in_job,
        .most_in_job = process_count * most_kept,
        .most_kept = most_kept,
        .reads_due = READS_PER_NEW_CHUNK,
    };
}

/* The count publishes nothing. */
static int32_t count_chunks(const struct swap *swap, int32_t more)
{
    return atomic_fetch_add_explicit(swap->chunks_in_job, more, memory_order_relaxed) + more;
}

static shm_offset allocate_chunk(struct segment *segment)
{
    shm_offset chunk = heap_try_reuse(segment, SWAP_CHUNK_BYTES);
    return chunk ? chunk : heap_try_allocate(segment, SWAP_CHUNK_BYTES);
}

bool swap_make_chunk(struct swap *swap)
{
    if (swap->most_kept == 0)
        return false;
    swap->reads_due = READS_PER_NEW_CHUNK;
    bool is_allowed = count_chunks(swap, 1) <= swap->most_in_job;
    shm_offset chunk = is_allowed ? allocate_chunk(swap->segment) : 0;
    if (chunk)
        swap_note_read(swap, chunk);
    else
        count_chunks(swap, -1);
    return chunk;
}

void swap_free_chunk(const struct swap *swap, shm_offset chunk)
{
    heap_free_for_reuse(swap->segment, chunk, SWAP_CHUNK_BYTES);
    count_chunks(swap, -1);
}
