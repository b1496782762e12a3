/* A crowded job's waiters keep their CPUs only while enough other ranks are dormant, and pollers
 * keep theirs while yields are barred. */
#include "shm/wait.h"
#include "shm/os/futex.h"
#include "test/unit/unit.h"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MANY_PAUSES = 8 };

static struct turns turns[TURNS_CPUS];
static _Atomic int32_t dormant_count;
static struct doorbell bell;

static void configure(int surplus_ranks)
{
    wait_configure(turns, true, INT64_MAX / 2);
    wait_count_dormant_in(&dormant_count, surplus_ranks);
}

static bool keeps_yielding(void)
{
    struct waiter waiter = {0};
    for (int i = 0; i < MANY_PAUSES && waiter.stage <= WAIT_YIELD; i++) {
        wait_policy.yielding_pays = true; /* whatever else the machine is doing */
        waiter_give_way(&waiter, &bell, DOORBELL_ARMED);
    }
    bool is_awake = waiter.stage == WAIT_YIELD;
    waiter_reset(&waiter, &bell);
    return is_awake;
}

START_TEST(dormant_ranks_need_no_cpu)
{
    configure(254);
    dormant_count = 254;
    ck_assert(keeps_yielding());
    dormant_count = 253;
    ck_assert(!keeps_yielding());
    ck_assert_int_eq(wait_spin_steps(), 0);
    dormant_count = 0;
}
END_TEST

START_TEST(a_cpu_that_nobody_takes_may_be_spun_on)
{
    configure(254);
    for (int i = 0; i < 1000; i++) {
        wait_note_crowded_yield(i % 4 != 3);
        ck_assert_int_eq(wait_spin_steps(), 0);
    }
    for (int i = 0; i < 1000; i++)
        wait_note_crowded_yield(true);
    ck_assert_int_gt(wait_spin_steps(), 0);
    wait_note_crowded_yield(false);
    ck_assert_int_eq(wait_spin_steps(), 0);
}
END_TEST

static atomic_bool has_work;

static void *wait_for_work(void *unused)
{
    struct waiter waiter = {0};
    while (!has_work)
        waiter_pause(&waiter, &bell, DOORBELL_ARMED);
    waiter_reset(&waiter, &bell);
    return unused;
}

START_TEST(a_nap_counts_as_dormant)
{
    configure(1);
    wait_policy.nap_nanoseconds = FUTEX_FOREVER;
    pthread_t thread;
    pthread_create(&thread, NULL, wait_for_work, NULL);
    while (dormant_count == 0)
        sched_yield();
    has_work = true;
    doorbell_ring(&bell);
    pthread_join(thread, NULL);
    ck_assert_int_eq(dormant_count, 0);
}
END_TEST

static atomic_int yields;

int sched_yield(void)
{
    yields++;
    return (int)syscall(SYS_sched_yield);
}

/* The first poll learns of the bar, or of its end. */
static bool poller_yields(int64_t barred_until)
{
    for (int poll = 0; poll < 2; poll++) {
        for (int cpu = 0; cpu < TURNS_CPUS; cpu++)
            turns[cpu].barred_until = barred_until;
        yields = 0;
        wait_yield_between_polls();
    }
    return yields > 0;
}

START_TEST(a_poller_gives_no_slices_to_a_busy_process)
{
    wait_configure(turns, false, INT64_MAX / 2);
    wait_policy.yielding_pays = false;
    ck_assert(!poller_yields(INT64_MAX / 2));
    ck_assert(poller_yields(0));

    wait_configure(turns, true, INT64_MAX / 2);
    wait_policy.yielding_pays = false;
    ck_assert(poller_yields(INT64_MAX / 2));
}
END_TEST

UNIT_MAIN(dormant_ranks_need_no_cpu, a_cpu_that_nobody_takes_may_be_spun_on,
          a_nap_counts_as_dormant, a_poller_gives_no_slices_to_a_busy_process)
