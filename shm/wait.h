/* The one way to wait: spin briefly, yield a few times, nap, then sleep until the bell rings.
 * Inside an MPI call, progress_until() takes these same steps and moves messages between them.
 *
 * Whether a CPU is crowded is not a fact about the job. Each thread learns it from its own yields:
 * one in which another rank or thread got the CPU shows that spinning there would delay it. */
#pragma once

#include "shm/doorbell.h"
#include "shm/turns.h"

typedef bool wait_condition(void *subject);

/* Whoever makes the condition true must then ring `bell`. With no bell, it takes short naps. */
void wait_until(wait_condition *is_over, void *subject, struct doorbell *bell);

/* For a lock whose holder is probably running, and is slowed down by every look at it. Returns
 * false where wait_until() would sleep. */
bool wait_backing_off_until(wait_condition *is_over, void *subject);

enum cpu_supply {
    CPUS_ENOUGH,
    CPUS_TOO_FEW,  /* for the job's ranks */
    CPUS_RATIONED, /* too few by a quota, which even a waiter with its own CPU uses up */
};

/* `turns` is the job's, for TURNS_CPUS CPUs. A wait yields for at most `patience_nanoseconds`. */
void wait_configure(struct turns *turns, enum cpu_supply cpus, int64_t patience_nanoseconds);

/* From now on no wait spins, yields or naps. */
void wait_sleep_at_once(void);

/* Where CPUs are too few, yields a few times and looks at nothing else, since each page that is
 * touched after a switch costs a TLB miss. If that is in vain, the thread's next pause is a nap. */
bool wait_in_crowd_until(wait_condition *is_over, void *subject);

/* The rest is for the progress loop, which looks for work between one pause and the next. */

enum waiter_stage {
    WAITER_SPINS,
    WAITER_YIELDS,
    WAITER_NAPS,   /* armed; the next pause sleeps with a time limit */
    WAITER_SLEEPS, /* armed and fenced; the next pause sleeps until somebody rings */
};

struct waiter {
    struct doorbell *bell;
    enum waiter_stage stage;
    uint32_t steps; /* in this stage */
    uint32_t armed; /* the bell's value when we armed it */
    uint32_t wishes;
    int64_t yield_deadline;
};

/* What this thread's latest yields have shown. */
extern THREAD_LOCAL struct cpu_outlook {
    uint32_t spin_steps;
    uint32_t crowding; /* how many yields in a row must find no taker before the CPU is our own */
    bool yielding_pays;
} cpu_outlook;

extern _Atomic uint64_t wait_sleep_count;

static inline void cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

/* Spins for one step, or returns false if the time for that is over. */
static inline bool waiter_spin(struct waiter *waiter)
{
    if (waiter->stage != WAITER_SPINS || waiter->steps >= cpu_outlook.spin_steps)
        return false;
    waiter->steps++;
    cpu_relax();
    return true;
}

/* Takes the next step after spinning: one yield, arming the bell, or one sleep. */
void waiter_give_way(struct waiter *waiter);

static inline void waiter_enter(struct waiter *waiter, enum waiter_stage stage)
{
    waiter->stage = stage;
    waiter->steps = 0;
}

/* Call when work turned up or the wait is over. */
static inline void waiter_reset(struct waiter *waiter)
{
    if (unlikely(waiter->stage >= WAITER_NAPS) && waiter->bell)
        doorbell_disarm(waiter->bell);
    waiter_enter(waiter, WAITER_SPINS);
}

/* For a caller that polls and may not sleep: whether so many polls in vain call for a yield. */
static inline bool wait_has_polled_enough(uint32_t polls)
{
    enum { FEWEST_POLLS = 8 };
    return polls >= FEWEST_POLLS + 4 * cpu_outlook.spin_steps;
}

/* Yields, unless that keeps losing whole time slices to a process that cannot be a rank. */
void wait_yield_between_polls(void);
