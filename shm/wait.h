/* The one way to wait: spin briefly, yield a few times, nap, then sleep until the bell rings.
 *
 *     struct waiter waiter = {0};
 *     while (!look_for_work())
 *         waiter_pause(&waiter, bell, wishes);
 *     waiter_reset(&waiter, bell);
 *
 * Each pause is one step, so the caller looks again between arming the bell and sleeping. */
#pragma once

#include "shm/doorbell.h"
#include "shm/turns.h"

enum wait_stage {
    WAIT_SPIN,
    WAIT_YIELD,
    WAIT_NAP,   /* armed; the next pause sleeps with a time limit */
    WAIT_SLEEP, /* armed and fenced; the next pause sleeps until another process rings */
};

struct waiter {
    enum wait_stage stage;
    uint32_t steps; /* in this stage */
    uint32_t armed; /* the bell's value when we armed it */
    int64_t yield_deadline;
};

/* Threads wait without the library's lock, so what changes here has relaxed atomics. It only steers
 * how to wait, and orders nothing. */
struct wait_policy {
    bool crowded;  /* ranks outnumber CPUs */
    bool threaded; /* several threads may sleep on one bell */
    uint32_t spin_steps;
    int64_t yield_nanoseconds;
    int64_t nap_nanoseconds;
    struct turns *turns; /* the job's, for TURNS_CPUS CPUs */
    bool yielding_pays;
    _Atomic int32_t *dormant_count; /* NULL unless crowded */
    int surplus_ranks;
    int lone_yields; /* in a row, while CPUs were short */
    uint64_t sleeps; /* a statistic */
};

extern struct wait_policy wait_policy;

void wait_configure(struct turns *turns, bool crowded, int64_t patience_nanoseconds);

/* Call if there are `surplus_ranks` more ranks than CPUs. Those that sleep are counted in
 * `count`, and while they make up the surplus, the others may spin. */
void wait_count_dormant_in(_Atomic int32_t *count, int surplus_ranks);

/* Takes the outcome of a yield made while CPUs seemed short. Ranks that sleep outside MPI are in
 * no count, so only a run of yields that kept the CPU shows that spinning would harm nobody. */
void wait_note_crowded_yield(bool kept_cpu);

/* For a caller that polls and may not sleep. Gives the CPU away, unless ranks have CPUs enough and
 * yields keep losing whole time slices to a busy process. */
void wait_yield_between_polls(void);

static inline void cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

static inline uint32_t wait_spin_steps(void)
{
    return __atomic_load_n(&wait_policy.spin_steps, __ATOMIC_RELAXED);
}

/* True if the next pause only spins, which is too short to give up a lock for. */
static inline bool waiter_is_spinning(const struct waiter *waiter)
{
    return waiter->stage == WAIT_SPIN && waiter->steps < wait_spin_steps();
}

static inline void waiter_spin(struct waiter *waiter)
{
    waiter->steps++;
    cpu_relax();
}

void waiter_give_way(struct waiter *waiter, struct doorbell *bell, uint32_t wishes);

static inline void waiter_pause(struct waiter *waiter, struct doorbell *bell, uint32_t wishes)
{
    if (likely(waiter_is_spinning(waiter)))
        waiter_spin(waiter);
    else
        waiter_give_way(waiter, bell, wishes);
}

/* Call when work turned up or the wait is over. */
static inline void waiter_reset(struct waiter *waiter, struct doorbell *bell)
{
    if (unlikely(waiter->stage >= WAIT_NAP) && !wait_policy.threaded)
        doorbell_disarm(bell);
    waiter->stage = WAIT_SPIN;
    waiter->steps = 0;
}
