#include "shm/wait.h"

#include "shm/os/futex.h"

#include <sched.h>

enum {
    SPIN_STEPS = 256,
    CROWDED_YIELDS = 3,
    /* A yield that takes this long let another process run on our CPU. */
    SHARED_CPU_NANOSECONDS = 2500,
    /* So many yields in a row that found no taker show that the other ranks are away. */
    CONVINCING_LONE_YIELDS = 32,
    STORE_LANDING_STEPS = 64,
    NAP_NANOSECONDS = 20 * 1000 * 1000,
};

struct wait_policy wait_policy;

void wait_configure(struct turns *turns, bool crowded, int64_t patience_nanoseconds)
{
    wait_policy.turns = turns;
    wait_policy.yielding_pays = true;
    wait_policy.crowded = crowded;
    wait_policy.spin_steps = crowded || patience_nanoseconds == 0 ? 0 : SPIN_STEPS;
    wait_policy.yield_nanoseconds = patience_nanoseconds;
    wait_policy.nap_nanoseconds = NAP_NANOSECONDS;
    if (!crowded)
        doorbell_leave_fences_to_sleepers();
}

void wait_count_dormant_in(_Atomic int32_t *count, int surplus_ranks)
{
    wait_policy.dormant_count = count;
    wait_policy.surplus_ranks = surplus_ranks;
}

static bool cpus_are_short(void)
{
    _Atomic int32_t *count = wait_policy.dormant_count;
    return wait_policy.crowded && (!count || atomic_load_explicit(count, memory_order_relaxed) <
                                                 wait_policy.surplus_ranks);
}

/* A rank with threads may be busy while one of them sleeps, so it does not count as dormant. */
static bool sleep_as_dormant(struct doorbell *bell, uint32_t armed, int64_t limit)
{
    _Atomic int32_t *count = wait_policy.dormant_count;
    if (!count || __atomic_load_n(&wait_policy.threaded, __ATOMIC_RELAXED))
        return futex_wait(&bell->word, armed, limit);
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
    bool was_woken = futex_wait(&bell->word, armed, limit);
    atomic_fetch_sub_explicit(count, 1, memory_order_relaxed);
    return was_woken;
}

static struct turns *turns_here(void)
{
    return &wait_policy.turns[(unsigned)sched_getcpu() % TURNS_CPUS];
}

static void note_turn(int64_t yielded_at, int64_t now)
{
    bool pays = turn_begins(turns_here(), yielded_at, now);
    __atomic_store_n(&wait_policy.yielding_pays, pays, __ATOMIC_RELAXED);
}

static void allow_spinning(bool is_allowed)
{
    bool spins = is_allowed && wait_policy.yield_nanoseconds > 0;
    __atomic_store_n(&wait_policy.spin_steps, spins ? SPIN_STEPS : 0, __ATOMIC_RELAXED);
}

void wait_note_crowded_yield(bool kept_cpu)
{
    int count = __atomic_load_n(&wait_policy.lone_yields, __ATOMIC_RELAXED);
    count = kept_cpu ? (int)min64(count + 1, CONVINCING_LONE_YIELDS) : 0;
    __atomic_store_n(&wait_policy.lone_yields, count, __ATOMIC_RELAXED);
    allow_spinning(count == CONVINCING_LONE_YIELDS);
}

/* Yields once, and says whether to go on yielding. Spinning only delays a peer that shares our
 * CPU, so it stops while yields show that the CPU is shared. */
static bool yield_again(struct waiter *waiter)
{
    bool is_short = cpus_are_short();
    if (!__atomic_load_n(&wait_policy.yielding_pays, __ATOMIC_RELAXED)) {
        if (is_short)
            wait_note_crowded_yield(false);
        return false;
    }
    int64_t before = clock_nanoseconds();
    if (waiter->steps++ == 0)
        waiter->yield_deadline = before + wait_policy.yield_nanoseconds;
    sched_yield();
    int64_t after = clock_nanoseconds();
    bool was_quick = after - before < SHARED_CPU_NANOSECONDS;
    bool kept_cpu = was_quick && !turn_began_since(turns_here(), before);
    note_turn(before, after);

    if (is_short) {
        wait_note_crowded_yield(kept_cpu);
        return waiter->steps < CROWDED_YIELDS;
    }
    allow_spinning(was_quick);
    return after < waiter->yield_deadline;
}

void wait_yield_between_polls(void)
{
    if (wait_policy.crowded) {
        sched_yield();
        return;
    }
    int64_t before = clock_nanoseconds();
    if (__atomic_load_n(&wait_policy.yielding_pays, __ATOMIC_RELAXED)) {
        sched_yield();
        note_turn(before, clock_nanoseconds());
    } else {
        note_turn(before, before);
    }
}

static void enter_stage(struct waiter *waiter, enum wait_stage stage)
{
    waiter->stage = stage;
    waiter->steps = 0;
}

static void arm(struct waiter *waiter, struct doorbell *bell, uint32_t wishes)
{
    waiter->armed = doorbell_arm(bell, wishes);
    enter_stage(waiter, WAIT_NAP);
    /* Lets an unfenced waker's store land before we look again, so that a nap is seldom wasted. */
    for (int step = 0; !wait_policy.crowded && step < STORE_LANDING_STEPS; step++)
        cpu_relax();
}

static void sleep_on(struct waiter *waiter, struct doorbell *bell)
{
    __atomic_fetch_add(&wait_policy.sleeps, 1, __ATOMIC_RELAXED);
    int64_t limit = waiter->stage == WAIT_NAP ? wait_policy.nap_nanoseconds : FUTEX_FOREVER;
    bool timed_out = !sleep_as_dormant(bell, waiter->armed, limit);
    int64_t now = clock_nanoseconds();
    note_turn(now, now);

    if (atomic_load(&bell->word) != waiter->armed) {
        enter_stage(waiter, WAIT_SPIN);
    } else if (timed_out) {
        doorbell_fence_wakers();
        enter_stage(waiter, WAIT_SLEEP);
    }
}

void waiter_give_way(struct waiter *waiter, struct doorbell *bell, uint32_t wishes)
{
    if (waiter->stage == WAIT_SPIN)
        enter_stage(waiter, WAIT_YIELD);

    if (waiter->stage == WAIT_YIELD) {
        if (!yield_again(waiter))
            arm(waiter, bell, wishes);
    } else if (wishes & ~waiter->armed) {
        arm(waiter, bell, wishes);
    } else {
        sleep_on(waiter, bell);
    }
}
