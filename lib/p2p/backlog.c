#include "lib/p2p/backlog.h"

/* A one-cell message grows this much when it leaves the ring unreceived. */
enum { CELLS_PER_ARRIVAL = 4 };

static void charge(const struct peer *sender, const struct peer *receiver, int64_t bytes)
{
    atomic_fetch_add_explicit(&sender->process->backlog_out, bytes, memory_order_relaxed);
    atomic_fetch_add_explicit(&receiver->process->backlog_in, bytes, memory_order_relaxed);
}

static int64_t ring_weight(uint32_t cell_count)
{
    return (int64_t)cell_count * CELLS_PER_ARRIVAL * RING_CELL;
}

void backlog_add_ring(const struct peer *receiver, uint32_t cell_count)
{
    charge(peer_self(), receiver, ring_weight(cell_count));
}

void backlog_remove_ring(const struct peer *sender, const struct peer *receiver,
                         uint32_t cell_count)
{
    charge(sender, receiver, -ring_weight(cell_count));
}

static int64_t overflow_weight(const struct piece *piece)
{
    return round_up(piece->bytes, LINE_PAIR);
}

void *overflow_create(const struct peer *receiver, uint32_t bytes, struct piece *piece)
{
    shm_offset block = heap_try_reuse(&runtime.segment, bytes);
    if (!block)
        block = heap_allocate(&runtime.segment, bytes);
    *piece = (struct piece){block, bytes, PIECE_OVERFLOWS};
    charge(peer_self(), receiver, overflow_weight(piece));
    return segment_at(&runtime.segment, block);
}

const void *overflow_read(const struct peer *sender, const struct piece *piece)
{
    segment_read(sender->segment, piece->data, transport.staging, piece->bytes);
    return transport.staging;
}

void piece_release(const struct peer *sender, const struct peer *receiver,
                   const struct piece *piece)
{
    if (!piece_is_overflow(piece)) {
        pool_return(segment_at(sender->segment, piece->data), piece);
        return;
    }
    charge(sender, receiver, -overflow_weight(piece));
    heap_free(sender->segment, piece->data, piece->bytes);
}
