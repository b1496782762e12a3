#include "shm/doorbell.h"

#include "shm/os/futex.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

bool doorbell_waker_fences = true;

void doorbell_leave_fences_to_sleepers(void)
{
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED, 0, 0) == 0)
        doorbell_waker_fences = false;
}

void doorbell_fence_wakers(void)
{
    syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL_EXPEDITED, 0, 0);
}

void doorbell_wake(struct doorbell *bell)
{
    /* Pairs with the fence in doorbell_arm(). */
    atomic_thread_fence(memory_order_seq_cst);
    uint32_t word = atomic_load(&bell->word);
    while (word & DOORBELL_ARMED) {
        uint32_t rung = (word & ~(uint32_t)(DOORBELL_ARMED | DOORBELL_WANTS_ROOM)) + DOORBELL_RING;
        if (atomic_compare_exchange_weak(&bell->word, &word, rung)) {
            futex_wake_all(&bell->word);
            return;
        }
    }
}
