/* What each member of a window keeps in its segment for the others to synchronise on. */
#pragma once

#include "lib/rma/spinlock.h"
#include "shm/segment.h"

enum { STRIPE_COUNT = 8, STRIPE_BYTES = 16 * KIB };

enum lock_state { WANTS_NOTHING, WANTS_SHARED, WANTS_EXCLUSIVE, HOLDS_LOCK };

/* One origin's dealings with this target. The target counts its posts to the origin, and the
 * origin its completes. The target is exposed to that origin while the first count is ahead. */
struct origin {
    _Atomic uint64_t ticket; /* for the lock, while it waits */
    _Atomic uint32_t lock_state;
    _Atomic uint32_t posts, completes;
};

/* The memory attached to a dynamic window. */
struct region_table {
    struct spinlock lock;
    _Atomic uint64_t detach_count;
    shm_offset block; /* 0, or a struct region_block */
};

/* All zeros to begin with. */
struct control {
    alignas(LINE_PAIR) _Atomic uint64_t lock_requests;
    _Atomic uint64_t lock_releases;
    _Atomic uint32_t lock_waiter_count;
    _Atomic bool started_before_posting; /* until it posts or completes; see active.c */

    /* Memory is dealt into stripes by address. An accumulate locks those that it touches. */
    alignas(LINE_PAIR) struct spinlock stripes[STRIPE_COUNT];

    struct region_table attached;
    alignas(LINE_PAIR) struct origin origins[];
};

static inline int64_t control_bytes(int size)
{
    return round_up((int64_t)(sizeof(struct control) + size * sizeof(struct origin)), LINE_PAIR);
}

/* An origin that accesses nothing may complete without having waited for the post. */
static inline bool is_exposed_to(const struct origin *origin)
{
    /* Pairs with the release in count_one_more(). */
    return (int32_t)(atomic_load_explicit(&origin->posts, memory_order_acquire) -
                     atomic_load_explicit(&origin->completes, memory_order_acquire)) > 0;
}
