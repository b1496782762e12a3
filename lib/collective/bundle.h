/* A rank that only gives data must not wait because it is far ahead of its readers. When its seat
 * has no room, it leaves the notice and the data in the depot instead, as a bundle. */
#pragma once

#include "lib/collective/board.h"

struct bundle {
    struct deposit deposit;
    int sender; /* its world rank */
    struct notice notice;
    char data[];
};

/* For this rank's next operation. Returns NULL if its unread bundles have reached the backlog
 * limit, or memory is short. */
struct bundle *bundle_create(const struct board *board, int64_t data_bytes, int reader_count);
void bundle_publish(const struct board *board, struct bundle *bundle, uint64_t operation);

/* Whether a rank has posted all of an operation, on its seat or in a bundle, as its latest bundle
 * shows. Pairs with the release in bundle_publish(). */
static inline bool bundle_vouches_for(const struct board *board, int rank, uint64_t operation)
{
    return atomic_load_explicit(&board->seats[rank].bundled, memory_order_acquire) >= operation;
}

/* For an operation that is vouched for, and is not on the seat. The notice lasts until the next
 * of that rank's bundles is opened. */
const struct notice *bundle_open(struct board *board, int rank, uint64_t operation);

/* The notice of an operation that a rank is known to have posted, wherever it is. */
static inline const struct notice *posted_notice(struct board *board, int rank, uint64_t operation)
{
    const struct notice *notice = board_notice(board, rank, operation);
    return likely(notice_is_for(notice, operation)) ? notice : bundle_open(board, rank, operation);
}

void bundles_release(struct board *board);
