#include "lib/rma/guard.h"

#include "shm/wait.h"

#include <sched.h>
#include <unistd.h>

enum { SPINS = 128, YIELDS = 256, NAP_MICROSECONDS = 200 };

/* A holder that takes long has lost its CPU, or is stopped in a debugger. */
static void back_off(int64_t attempt)
{
    if (attempt < SPINS)
        cpu_relax();
    else if (attempt < SPINS + YIELDS)
        sched_yield();
    else
        usleep(NAP_MICROSECONDS);
}

void guard_await(struct guard *guard)
{
    int64_t attempt = 0;
    while (atomic_load_explicit(&guard->taken, memory_order_relaxed) || !guard_try(guard))
        back_off(attempt++);
}
