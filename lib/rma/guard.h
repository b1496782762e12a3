/* A lock in shared memory for sections of a few microseconds that wait for nothing else. It costs
 * one atomic instruction, because waiters poll and so need no waking. All zeros is free. */
#pragma once

#include "shm/base/base.h"

#include <stdalign.h>
#include <stdatomic.h>

struct guard {
    alignas(CACHE_LINE) _Atomic bool taken;
};

static inline bool guard_try(struct guard *guard)
{
    /* Pairs with the release in guard_leave(). */
    return !atomic_exchange_explicit(&guard->taken, true, memory_order_acquire);
}

void guard_await(struct guard *guard);

static inline void guard_enter(struct guard *guard)
{
    if (unlikely(!guard_try(guard)))
        guard_await(guard);
}

static inline void guard_leave(struct guard *guard)
{
    /* Pairs with the acquire in guard_try(). */
    atomic_store_explicit(&guard->taken, false, memory_order_release);
}
