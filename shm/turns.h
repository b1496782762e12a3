/* Decides whether yielding pays.
 *
 * Among waiting ranks a yield is the cheapest way to pass a CPU on. Beside a process that computes
 * it gives a whole time slice away, while a sleeper would have run as soon as it was woken. So the
 * ranks note when one of them last got each CPU, and stop yielding for a while on a CPU
 * where they keep losing slices. */
#pragma once

#include "shm/base/base.h"

#include <stdalign.h>
#include <stdatomic.h>

enum { TURNS_CPUS = 256 };

/* One CPU's record, which a job's ranks share. All zeros is a valid start. They may lose each
 * other's updates, which does no harm. */
struct turns {
    alignas(LINE_PAIR) _Atomic int64_t began_at;
    _Atomic int64_t barred_until;
    _Atomic int32_t bar_count; /* in a row */
};

/* Call on getting the CPU back, at time `now`. Returns whether yielding pays. Time after
 * `yielded_at` in which no rank got the CPU may count as lost, so pass `now` after a sleep. */
bool turn_begins(struct turns *turns, int64_t yielded_at, int64_t now);

static inline bool turn_began_since(const struct turns *turns, int64_t time)
{
    return atomic_load_explicit(&turns->began_at, memory_order_relaxed) > time;
}
