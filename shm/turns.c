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
    /* The first bars are shorter, since the busy process is often a rank in a passing phase. */
    FIRST_PENALTY = 4,
};

/* The longest that the next bar may last. Each one in a row adds a slice. */
static int64_t next_bar_limit(struct turns *turns)
{
    int32_t count = atomic_load_explicit(&turns->bar_count, memory_order_relaxed);
    if (FIRST_PENALTY + count < PENALTY)
        atomic_store_explicit(&turns->bar_count, count + 1, memory_order_relaxed);
    return (int64_t)(FIRST_PENALTY + count) * LONGEST_SLICE_NANOSECONDS;
}

HOT bool turn_begins(struct turns *turns, int64_t yielded_at, int64_t now)
{
    int64_t latest = atomic_load_explicit(&turns->began_at, memory_order_relaxed);
    atomic_store_explicit(&turns->began_at, now, memory_order_relaxed);

    int64_t lost = min64(now - max64(yielded_at, latest), LONGEST_SLICE_NANOSECONDS);
    int64_t until = atomic_load_explicit(&turns->barred_until, memory_order_relaxed);
    if (lost >= SHORTEST_SLICE_NANOSECONDS) {
        until = max64(until, now - CREDIT_NANOSECONDS) + PENALTY * lost;
        if (until > now)
            until = min64(until, now + next_bar_limit(turns));
    } else if (yielded_at < now) {
        until = max64(until - REFUND_NANOSECONDS, 0);
        if (until < now - CREDIT_NANOSECONDS)
            atomic_store_explicit(&turns->bar_count, 0, memory_order_relaxed);
    }
    atomic_store_explicit(&turns->barred_until, until, memory_order_relaxed);
    return now >= until;
}
