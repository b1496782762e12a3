#include "shm/os/futex.h"

#include "shm/base/base.h"
#include "shm/os/linux.h"

#include <errno.h>
#include <limits.h>
#include <time.h>
#include <unistd.h>

enum { UNLOCKED, LOCKED, CONTENDED };

bool futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t nanoseconds)
{
    int64_t end = nanoseconds == FUTEX_FOREVER ? 0 : clock_nanoseconds() + nanoseconds;
    struct timespec deadline = {end / 1000000000, end % 1000000000};
    /* Signals must not put the end off, or a profiler's would keep the time from running out. */
    while (syscall(SYS_futex, word, FUTEX_WAIT_BITSET, expected, end ? &deadline : NULL, NULL,
                   FUTEX_BITSET_MATCH_ANY) != 0)
        if (errno != EINTR || atomic_load_explicit(word, memory_order_relaxed) != expected)
            return errno != ETIMEDOUT;
    return true;
}

void futex_wake_all(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

void futex_lock(struct futex_lock *lock)
{
    uint32_t expected = UNLOCKED;
    /* This and the exchange below pair with the exchange in futex_unlock(). */
    if (atomic_compare_exchange_strong(&lock->state, &expected, LOCKED))
        return;
    while (atomic_exchange(&lock->state, CONTENDED) != UNLOCKED)
        futex_wait(&lock->state, CONTENDED, FUTEX_FOREVER);
}

void futex_unlock(struct futex_lock *lock)
{
    /* Pairs with the two in futex_lock(). */
    if (atomic_exchange(&lock->state, UNLOCKED) == CONTENDED)
        syscall(SYS_futex, &lock->state, FUTEX_WAKE, 1);
}
