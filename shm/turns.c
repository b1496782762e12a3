#include "shm/turns.h"

enum {
    SHORTEST_SLICE_NANOSECONDS = 1000 * 1000,
    /* A longer gap is a stopped job or an idle CPU, and costs no more than this. */
    LONGEST_SLICE_NANOSECONDS = 4 * 1000 * 1000,
    /* A lost slice bars yields for this many times its length, */
    PENALTY = 32,
    /* once this much is used up, so that an odd hiccup changes nothing. */
    CREDIT_NANOSECONDS = 1000 * 1000 * 1000,
    /* A quick yield earns this much back: a rare lost slice would have been taken anyway. */
    REFUND_NANOSECONDS = 500 * 1000,
};

bool turn_begins(struct turns *turns, int64_t yielded_at, int64_t now)
{
    int64_t latest = atomic_load_explicit(&turns->began_at, memory_order_relaxed);
    atomic_store_explicit(&turns->began_at, now, memory_order_relaxed);

    int64_t lost = min64(now - max64(yielded_at, latest), LONGEST_SLICE_NANOSECONDS);
    int64_t until = atomic_load_explicit(&turns->barred_until, memory_order_relaxed);
    if (lost >= SHORTEST_SLICE_NANOSECONDS) {
        until = max64(until, now - CREDIT_NANOSECONDS) + PENALTY * lost;
        until = min64(until, now + (int64_t)PENALTY * LONGEST_SLICE_NANOSECONDS);
    } else if (yielded_at < now) {
        until = max64(until - REFUND_NANOSECONDS, 0);
    }
    atomic_store_explicit(&turns->barred_until, until, memory_order_relaxed);
    return now >= until;
}
