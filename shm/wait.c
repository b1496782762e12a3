#include "shm/wait.h"

#include "shm/os/cpus.h"
#include "shm/os/futex.h"

#include <sched.h>

enum {
    SPIN_STEPS = 256,
    BRIEF_SPIN_STEPS = 32,
    YIELDS_AMONG_RANKS = 3,
    YIELDS_AMONG_THREADS = 32,
    YIELDS_PER_LESSON = 8, /* in a crowd */
    /* A yield that takes this long let another process run on our CPU. */
    SHARED_CPU_NANOSECONDS = 2500,
    /* The kernel may pass over a rival a few times, but not this often in a row. */
    CONVINCING_LONE_YIELDS = 32,
    STORE_LANDING_STEPS = 64,
    NAP_NANOSECONDS = 20 * 1000 * 1000,
    UNRUNG_NAP_NANOSECONDS = 100 * 1000,
};

THREAD_LOCAL struct cpu_outlook cpu_outlook = {.spin_steps = SPIN_STEPS, .yielding_pays = true};
_Atomic uint64_t wait_sleep_count;

/* Threads may wait for the library's lock before there is a job, and while one joins it. */
static struct turns turns_without_job[TURNS_CPUS];
static struct turns *_Atomic all_turns = turns_without_job;
HOT_DATA static _Atomic enum cpu_supply supply;
HOT_DATA static _Atomic int64_t patience;
static _Atomic int64_t nap = NAP_NANOSECONDS;

void wait_configure(struct turns *turns, enum cpu_supply cpus, int64_t patience_nanoseconds)
{
    all_turns = turns;
    supply = cpus;
    patience = patience_nanoseconds;
    /* While ranks start, the rivals for a CPU are not yet waiters whom a yield would show. */
    cpu_outlook.crowding = cpus == CPUS_TOO_FEW ? CONVINCING_LONE_YIELDS : 0;
    cpu_outlook.spin_steps = patience > 0 && cpu_outlook.crowding == 0 ? SPIN_STEPS : 0;
}

void wait_sleep_at_once(void)
{
    wait_configure(all_turns, supply, 0);
    nap = 0;
}

static struct turns *turns_here(void)
{
    return &all_turns[(unsigned)cpu_current() % TURNS_CPUS];
}

static void note_turn_without_yield(void)
{
    int64_t now = clock_nanoseconds();
    cpu_outlook.yielding_pays = turn_begins(turns_here(), now, now);
}

/* Where ranks have CPUs enough, this one is shared with threads. Then a brief spin now and then
 * lets two that talk to each other fall into step, and keep their CPUs for a time slice. */
static uint32_t choose_spin_steps(bool has_own_cpu)
{
    if (patience == 0)
        return 0;
    if (has_own_cpu)
        return SPIN_STEPS;
    return supply == CPUS_ENOUGH && cpu_outlook.spin_steps == 0 ? BRIEF_SPIN_STEPS : 0;
}

/* Yields once, learns from it, and returns the time afterwards. After a switch the CPU mispredicts
 * every return, so the calls around this are kept few. */
static ALWAYS_INLINE int64_t yield(int64_t before)
{
    sched_yield();
    int64_t after = clock_nanoseconds();
    struct turns *turns = turns_here();
    bool was_quick = after - before < SHARED_CPU_NANOSECONDS;
    if (turn_began_since(turns, before))
        cpu_outlook.crowding = CONVINCING_LONE_YIELDS;
    else if (cpu_outlook.crowding > 0 && was_quick)
        cpu_outlook.crowding--;
    cpu_outlook.spin_steps = choose_spin_steps(was_quick && cpu_outlook.crowding == 0);
    cpu_outlook.yielding_pays = turn_begins(turns, before, after);
    return after;
}

void wait_yield_between_polls(void)
{
    if (cpu_outlook.yielding_pays || supply != CPUS_ENOUGH)
        yield(clock_nanoseconds());
    else
        note_turn_without_yield();
}

bool wait_in_crowd_until(wait_condition *is_over, void *subject)
{
    static THREAD_LOCAL unsigned count;
    if (supply == CPUS_ENOUGH)
        return false;
    for (int yields = 0; cpu_outlook.yielding_pays && yields < YIELDS_AMONG_RANKS; yields++) {
        if (++count % YIELDS_PER_LESSON == 0)
            yield(clock_nanoseconds());
        else
            sched_yield();
        if (is_over(subject))
            return true;
    }
    cpu_outlook.spin_steps = 0;
    cpu_outlook.yielding_pays = false;
    return false;
}

/* Returns whether to go on yielding. */
static ALWAYS_INLINE bool yield_again(struct waiter *waiter)
{
    if (!cpu_outlook.yielding_pays)
        return false;
    int64_t before = clock_nanoseconds();
    if (waiter->steps++ == 0)
        waiter->yield_deadline = before + patience;
    int64_t after = yield(before);
    if (waiter->bell)
        doorbell_ask_for_fences(waiter->bell, cpu_outlook.crowding > 0);
    if (supply == CPUS_RATIONED || (supply == CPUS_TOO_FEW && cpu_outlook.crowding > 0))
        return waiter->steps < YIELDS_AMONG_RANKS;
    return after < waiter->yield_deadline &&
           (cpu_outlook.crowding == 0 || waiter->steps < YIELDS_AMONG_THREADS);
}

static void spin(int steps)
{
    for (int step = 0; step < steps; step++)
        cpu_relax();
}

static void arm(struct waiter *waiter)
{
    waiter_enter(waiter, WAITER_NAPS);
    if (!waiter->bell)
        return;
    waiter->armed = doorbell_arm(waiter->bell, DOORBELL_ARMED | waiter->wishes);
    /* Lets an unfenced waker's store land before we look again, so that a nap is seldom wasted. */
    if (!(waiter->armed & DOORBELL_WANTS_FENCES))
        spin(STORE_LANDING_STEPS);
}

static void sleep_on_bell(struct waiter *waiter)
{
    INVARIANT(waiter->armed & DOORBELL_ARMED);
    atomic_fetch_add_explicit(&wait_sleep_count, 1, memory_order_relaxed);
    int64_t limit = waiter->stage == WAITER_NAPS ? nap : FUTEX_FOREVER;
    bool timed_out = !futex_wait(&waiter->bell->word, waiter->armed, limit);
    note_turn_without_yield();

    if (atomic_load(&waiter->bell->word) != waiter->armed) {
        waiter_enter(waiter, WAITER_SPINS);
    } else if (timed_out) {
        doorbell_fence_wakers();
        waiter_enter(waiter, WAITER_SLEEPS);
    }
}

static void nap_without_bell(void)
{
    _Atomic uint32_t never_rung = 0;
    futex_wait(&never_rung, 0, UNRUNG_NAP_NANOSECONDS);
    note_turn_without_yield();
}

HOT void waiter_give_way(struct waiter *waiter)
{
    if (waiter->stage == WAITER_SPINS)
        waiter_enter(waiter, WAITER_YIELDS);

    if (waiter->stage == WAITER_YIELDS) {
        if (!yield_again(waiter))
            arm(waiter);
    } else if (!waiter->bell) {
        nap_without_bell();
    } else if (waiter->wishes & ~waiter->armed) {
        arm(waiter);
    } else {
        sleep_on_bell(waiter);
    }
}

void wait_until(wait_condition *is_over, void *subject, struct doorbell *bell)
{
    struct waiter waiter = {.bell = bell};
    while (!is_over(subject))
        if (!waiter_spin(&waiter))
            waiter_give_way(&waiter);
    waiter_reset(&waiter);
}

bool wait_backing_off_until(wait_condition *is_over, void *subject)
{
    struct waiter waiter = {0};
    for (int steps = 0; steps < SPIN_STEPS; steps += BRIEF_SPIN_STEPS) {
        spin(BRIEF_SPIN_STEPS);
        if (is_over(subject))
            return true;
    }
    while (yield_again(&waiter))
        if (is_over(subject))
            return true;
    return false;
}
