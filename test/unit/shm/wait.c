/* The real waiting code on a pretend machine, whose clock, CPUs and yields are the test's. */
#include "shm/wait.h"
#include "test/unit/unit.h"

#include <sched.h>
#include <time.h>

enum { MOST_RANKS = 128, ROUNDS = 40, MANY_YIELDS = 100, YIELD_NANOSECONDS = 500 };

static struct turns turns[TURNS_CPUS];
static int64_t now = 1;
static int cpu;
static bool has_rival;
static int yields;

int clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    *time = (struct timespec){.tv_sec = now / 1000000000, .tv_nsec = now % 1000000000};
    return 0;
}

int sched_getcpu(void)
{
    return cpu;
}

int sched_yield(void)
{
    yields++;
    now += YIELD_NANOSECONDS;
    if (has_rival)
        turn_begins(&turns[cpu], now, now);
    return 0;
}

static bool is_out_of_yields(void *unused)
{
    (void)unused;
    return yields == MANY_YIELDS;
}

static int yields_before_sleep(void)
{
    yields = 0;
    wait_backing_off_until(is_out_of_yields, NULL);
    return yields;
}

static bool spins(void)
{
    return waiter_spin(&(struct waiter){0});
}

/* Ranks 0 and 1 share a CPU, and each of the others has its own. */
static void expect_two_crowded_ranks_among(int size)
{
    int spinners = 0;
    int early_sleepers = 0;
    int fenced_bells = 0;
    for (int rank = 0; rank < size; rank++) {
        struct doorbell bell = {0};
        wait_configure(turns, CPUS_TOO_FEW, INT64_MAX / 2);
        cpu = (int)max64(rank, 1);
        has_rival = rank < 2;
        for (int round = 0; round < ROUNDS; round++)
            waiter_give_way(&(struct waiter){.bell = &bell});
        spinners += spins();
        early_sleepers += yields_before_sleep() < MANY_YIELDS;
        fenced_bells += doorbell_has(&bell, DOORBELL_WANTS_FENCES);
    }
    ck_assert_int_eq(spinners, size - 2);
    ck_assert_int_eq(early_sleepers, 2);
    ck_assert_int_eq(fenced_bells, 2);
}

START_TEST(a_surplus_rank_crowds_only_its_cpu)
{
    for (int size = 8; size <= MOST_RANKS; size *= 4)
        expect_two_crowded_ranks_among(size);
}
END_TEST

START_TEST(a_rival_that_the_kernel_passes_over_still_counts)
{
    wait_configure(turns, CPUS_TOO_FEW, INT64_MAX / 2);
    for (int i = 0; i < 1000; i++) {
        has_rival = i % 4 == 0;
        wait_yield_between_polls();
        ck_assert(!spins());
    }
    has_rival = false;
    for (int round = 0; round < ROUNDS; round++)
        wait_yield_between_polls();
    ck_assert(spins());
}
END_TEST

START_TEST(a_thread_with_its_own_cpu_yields_until_its_patience_ends)
{
    has_rival = false;
    wait_configure(turns, CPUS_ENOUGH, (int64_t)10 * YIELD_NANOSECONDS);
    ck_assert_int_eq(yields_before_sleep(), 10);
}
END_TEST

START_TEST(a_waiter_spares_the_quota_even_on_its_own_cpu)
{
    has_rival = false;
    wait_configure(turns, CPUS_RATIONED, INT64_MAX / 2);
    ck_assert_int_lt(yields_before_sleep(), 10);
}
END_TEST

/* The first poll learns of the bar, or of its end. */
static bool poller_yields(int64_t barred_until)
{
    for (int poll = 0; poll < 2; poll++) {
        turns[cpu].barred_until = barred_until;
        yields = 0;
        wait_yield_between_polls();
    }
    return yields > 0;
}

START_TEST(a_poller_gives_no_slices_to_a_busy_process)
{
    wait_configure(turns, CPUS_ENOUGH, INT64_MAX / 2);
    ck_assert(!poller_yields(INT64_MAX / 2));
    ck_assert(poller_yields(0));

    wait_configure(turns, CPUS_TOO_FEW, INT64_MAX / 2);
    ck_assert(poller_yields(INT64_MAX / 2));
}
END_TEST

UNIT_MAIN(a_surplus_rank_crowds_only_its_cpu, a_rival_that_the_kernel_passes_over_still_counts,
          a_thread_with_its_own_cpu_yields_until_its_patience_ends,
          a_waiter_spares_the_quota_even_on_its_own_cpu, a_poller_gives_no_slices_to_a_busy_process)
