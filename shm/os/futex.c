#include "shm/os/futex.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { UNLOCKED, LOCKED, CONTENDED };

bool futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t nanoseconds)
{
    struct timespec limit = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    struct timespec *timeout = nanoseconds == FUTEX_FOREVER ? NULL : &limit;
    return syscall(SYS_futex, word, FUTEX_WAIT, expected, timeout) == 0 || errno != ETIMEDOUT;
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
