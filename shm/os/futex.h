/* Futexes that work between processes, and a small lock made of one. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { FUTEX_FOREVER = -1 };

/* Sleeps while *word is `expected`. Returns false if the time ran out; may return early. */
bool futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t nanoseconds);
void futex_wake_all(_Atomic uint32_t *word);

/* For short critical sections that wait for nothing else. All zeros is unlocked. */
struct futex_lock {
    _Atomic uint32_t state;
};

void futex_lock(struct futex_lock *lock);
void futex_unlock(struct futex_lock *lock);
