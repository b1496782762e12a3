/* A lock in shared memory for sections of a few microseconds that wait for nothing else. It costs
 * one atomic instruction, because waiters poll and so need no waking. All zeros is free. */
#pragma once

#include "shm/wait.h"

#include <stdalign.h>

struct spinlock {
    alignas(CACHE_LINE) _Atomic bool taken;
};

static inline bool spinlock_try(struct spinlock *lock)
{
    /* Pairs with the release in spinlock_release(). */
    return !atomic_exchange_explicit(&lock->taken, true, memory_order_acquire);
}

/* Only reads while the lock is taken, so that the holder keeps its cache line. */
static inline bool spinlock_try_if_free(void *subject)
{
    struct spinlock *lock = subject;
    return !atomic_load_explicit(&lock->taken, memory_order_relaxed) && spinlock_try(lock);
}

static inline void spinlock_acquire(struct spinlock *lock)
{
    if (unlikely(!spinlock_try(lock)))
        wait_until(spinlock_try_if_free, lock, NULL);
}

static inline void spinlock_release(struct spinlock *lock)
{
    INVARIANT(atomic_load_explicit(&lock->taken, memory_order_relaxed));
    /* Pairs with the acquire in spinlock_try(). */
    atomic_store_explicit(&lock->taken, false, memory_order_release);
}
