/* A doorbell lets one thread sleep until another has work for it.
 *
 * The sleeper arms its bell and then looks for work; the waker publishes work and then looks at
 * the bell. Each needs a full fence between its store and its load. The waker's would halve the
 * message rate, so the sleeper imposes it from outside, and only after a short nap has passed with
 * no ring. One that sleeps often asks its wakers to fence, so that it wastes no naps. */
#pragma once

#include "shm/base/base.h"

#include <stdatomic.h>

enum {
    DOORBELL_ARMED = 1,
    DOORBELL_WANTS_ROOM = 2, /* wake me for freed ring or pool space too */
    DOORBELL_WANTS_FENCES = 4,
    DOORBELL_RING = 8, /* the bits from here up count wake-ups */
};

/* The word publishes no data: an owner that wakes looks for work with acquires of its own. */
struct doorbell {
    _Atomic uint32_t word;
};

/* True until doorbell_leave_fences_to_sleepers() succeeds. */
extern bool doorbell_waker_fences;

void doorbell_leave_fences_to_sleepers(void);

/* Acts as a fence in every running process that has left its fences to sleepers. */
void doorbell_fence_wakers(void);

static inline void doorbell_waker_fence(void)
{
    /* Pairs with the fence in doorbell_arm(), or with doorbell_fence_wakers() after a nap. */
    if (unlikely(doorbell_waker_fences))
        atomic_thread_fence(memory_order_seq_cst);
    else
        atomic_signal_fence(memory_order_seq_cst);
}

/* This thread does not wake the owner of this bell, who is known to wake in time anyway. */
extern THREAD_LOCAL const struct doorbell *doorbell_muted;

/* Like doorbell_ring(), but always with a fence. */
void doorbell_wake(struct doorbell *bell);

/* Its first half. If it returns true, futex_wake_all() must follow, and the bell may be gone. */
bool doorbell_take_sleeper(struct doorbell *bell);

static inline bool doorbell_has(const struct doorbell *bell, uint32_t bits)
{
    return atomic_load_explicit(&bell->word, memory_order_relaxed) & bits;
}

/* Call after publishing work. Costs a system call only when the owner is asleep. */
static inline void doorbell_ring(struct doorbell *bell)
{
    /* Either the owner sees our work, or we see that it is asleep. */
    doorbell_waker_fence();
    if (unlikely(doorbell_has(bell, DOORBELL_ARMED | DOORBELL_WANTS_FENCES)))
        doorbell_wake(bell);
}

/* Call after freeing space that the owner writes to. */
static inline void doorbell_ring_for_room(struct doorbell *bell)
{
    doorbell_waker_fence();
    if (unlikely(doorbell_has(bell, DOORBELL_WANTS_FENCES)))
        atomic_thread_fence(memory_order_seq_cst);
    if (unlikely(doorbell_has(bell, DOORBELL_WANTS_ROOM)))
        doorbell_wake(bell);
}

/* The rest are for the owner. */

static inline void doorbell_ask_for_fences(struct doorbell *bell, bool wants_them)
{
    if (doorbell_has(bell, DOORBELL_WANTS_FENCES) != wants_them)
        atomic_fetch_xor(&bell->word, DOORBELL_WANTS_FENCES);
}

/* Returns the value to sleep on. Look for work once more before sleeping. */
static inline uint32_t doorbell_arm(struct doorbell *bell, uint32_t wishes)
{
    uint32_t armed = atomic_fetch_or(&bell->word, wishes) | wishes;
    /* Pairs with the fences in doorbell_waker_fence() and doorbell_take_sleeper(). */
    atomic_thread_fence(memory_order_seq_cst);
    return armed;
}

static inline void doorbell_disarm(struct doorbell *bell)
{
    atomic_fetch_and(&bell->word, ~(uint32_t)(DOORBELL_ARMED | DOORBELL_WANTS_ROOM));
}
