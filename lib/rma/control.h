/* What each member of a window keeps in its segment for the others to synchronise on. */
#pragma once

#include "lib/rma/guard.h"
#include "shm/segment.h"

enum { STRIPE_COUNT = 8, STRIPE_BYTES = 16 * KIB };

enum claim { CLAIM_NONE, CLAIM_WANTS_SHARED, CLAIM_WANTS_EXCLUSIVE, CLAIM_HOLDS };

/* One origin's dealings with this target. */
struct visitor {
    _Atomic uint64_t ticket; /* for the lock, while it waits */
    _Atomic uint32_t claim;
    _Atomic uint32_t posts;     /* of the target, with this origin in the group */
    _Atomic uint32_t completes; /* of the origin, with this target in the group */
};

/* The memory attached to a dynamic window. */
struct region_table {
    struct guard guard;
    _Atomic uint64_t detach_count;
    shm_offset block; /* 0, or a struct region_block */
};

/* All zeros to begin with. */
struct control {
    alignas(LINE_PAIR) _Atomic uint64_t lock_requests;
    _Atomic uint64_t lock_releases;
    _Atomic uint32_t lock_waiter_count;
    _Atomic bool started_before_posting; /* until it posts or completes; see active.c */

    /* Memory is dealt into stripes by address. An accumulate guards those that it touches. */
    alignas(LINE_PAIR) struct guard stripes[STRIPE_COUNT];

    struct region_table attached;
    alignas(LINE_PAIR) struct visitor visitors[];
};

static inline size_t control_bytes(int member_count)
{
    return sizeof(struct control) + (size_t)member_count * sizeof(struct visitor);
}
