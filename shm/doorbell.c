#include "shm/doorbell.h"

#include "shm/os/futex.h"
#include "shm/os/thread.h"

THREAD_LOCAL const struct doorbell *doorbell_muted;
bool doorbell_waker_fences = true;

void doorbell_leave_fences_to_sleepers(void)
{
    doorbell_waker_fences = !process_accept_fences();
}

void doorbell_fence_wakers(void)
{
    processes_fence();
}

bool doorbell_take_sleeper(struct doorbell *bell)
{
    /* Pairs with the fence in doorbell_arm(). */
    atomic_thread_fence(memory_order_seq_cst);
    uint32_t word = atomic_load(&bell->word);
    while (word & DOORBELL_ARMED) {
        uint32_t rung = (word & ~(uint32_t)(DOORBELL_ARMED | DOORBELL_WANTS_ROOM)) + DOORBELL_RING;
        if (atomic_compare_exchange_weak(&bell->word, &word, rung))
            return true;
    }
    return false;
}

void doorbell_wake(struct doorbell *bell)
{
    if (bell != doorbell_muted && doorbell_take_sleeper(bell))
        futex_wake_all(&bell->word);
}
