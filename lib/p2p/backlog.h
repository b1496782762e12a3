/* Shared memory that unreceived messages take beyond their senders' pools and current rings.
 *
 * It counts against both the sender and the receiver, so neither many senders nor many receivers
 * multiply the limit. It is of two kinds, and the receiver frees both: full rings that the sender
 * has left behind, and overflow pieces. Such a piece has a heap block of its own, so a message that
 * stays unreceived keeps nothing but itself. */
#pragma once

#include "lib/p2p/peer.h"

/* Whether this process may add to the backlog of messages to `receiver`. */
static inline bool backlog_has_room(const struct peer *receiver)
{
    /* The counts publish nothing. */
    return atomic_load_explicit(&receiver->process->backlog_in, memory_order_relaxed) <
               transport.backlog_limit &&
           atomic_load_explicit(&runtime.process->backlog_out, memory_order_relaxed) <
               transport.backlog_limit;
}

/* Counts a ring that this process has filled and left. */
void backlog_add_ring(const struct peer *receiver, uint32_t cell_count);
void backlog_remove_ring(const struct peer *sender, const struct peer *receiver,
                         uint32_t cell_count);

/* As pool_take(), for when the pool has no room. */
void *overflow_create(const struct peer *receiver, uint32_t bytes, struct piece *piece);

static inline bool piece_is_overflow(const struct piece *piece)
{
    return piece->distance == PIECE_OVERFLOWS;
}

/* A copy that lasts until the next call. Mapping the overflow of every sender would take page
 * tables that grow with the square of the ranks, and outlast it. */
const void *overflow_read(const struct peer *sender, const struct piece *piece);

/* Frees a piece of a pool or its overflow. */
void piece_release(const struct peer *sender, const struct peer *receiver,
                   const struct piece *piece);
