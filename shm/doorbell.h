/* A doorbell lets one process sleep until another has work for it.
 *
 * The sleeper arms its bell and then looks for work; the waker publishes work and then looks at
 * the bell. Each needs a full fence between its store and its load. The waker's would halve the
 * message rate, so where ranks seldom sleep the sleeper imposes it from outside with
 * membarrier(), and only after a short nap has passed with no ring. */
#pragma once

#include "shm/base/base.h"

#include <stdatomic.h>

enum {
    DOORBELL_ARMED = 1,      /* wake me for new work */
    DOORBELL_WANTS_ROOM = 2, /* wake me for freed ring or pool space too */
    DOORBELL_RING = 4,       /* the bits from here up count wake-ups */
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

/* Disarms the bell and wakes all of its owner's sleeping threads. */
void doorbell_wake(struct doorbell *bell);

static inline void doorbell_ring_if(struct doorbell *bell, uint32_t wish)
{
    /* Pairs with the fence in doorbell_arm(): either the owner sees our work,
     * or we see that it is asleep. */
    if (doorbell_waker_fences)
        atomic_thread_fence(memory_order_seq_cst);
    else
        atomic_signal_fence(memory_order_seq_cst);
    if (unlikely(atomic_load_explicit(&bell->word, memory_order_relaxed) & wish))
        doorbell_wake(bell);
}

/* Call after publishing work. Costs a system call only when the owner is asleep. */
static inline void doorbell_ring(struct doorbell *bell)
{
    doorbell_ring_if(bell, DOORBELL_ARMED);
}

/* Call after freeing space that the owner writes to. */
static inline void doorbell_ring_for_room(struct doorbell *bell)
{
    doorbell_ring_if(bell, DOORBELL_WANTS_ROOM);
}

/* Returns the value to sleep on. Look for work once more before sleeping. */
static inline uint32_t doorbell_arm(struct doorbell *bell, uint32_t wishes)
{
    uint32_t armed = atomic_fetch_or(&bell->word, wishes) | wishes;
    /* Pairs with the fence in doorbell_ring_if(), or the one that doorbell_fence_wakers() imposes.
     */
    atomic_thread_fence(memory_order_seq_cst);
    return armed;
}

/* Only for an owner with no other thread asleep on the bell. */
static inline void doorbell_disarm(struct doorbell *bell)
{
    atomic_fetch_and(&bell->word, ~(uint32_t)(DOORBELL_RING - 1));
}
