/* Whether yielding pays, on a simulated clock. */
#include "shm/turns.h"
#include "test/unit/unit.h"

enum { MICROSECOND = 1000, MILLISECOND = 1000 * MICROSECOND, SLICE = 3 * MILLISECOND };

static struct turns turns;
static bool yielding_pays = true;
static int64_t now = 5000L * MILLISECOND;

static void yield_for(int64_t nanoseconds)
{
    now += nanoseconds;
    yielding_pays = turn_begins(&turns, now - nanoseconds, now);
}

static void sleep_for(int64_t nanoseconds)
{
    now += nanoseconds;
    yielding_pays = turn_begins(&turns, now, now);
}

START_TEST(beside_a_busy_process_few_slices_are_lost)
{
    int64_t start = now;
    int64_t lost = 0;
    for (int wait = 0; wait < 100000; wait++) {
        if (yielding_pays) {
            yield_for(SLICE);
            lost += SLICE;
        }
        sleep_for(50L * MICROSECOND);
    }
    ck_assert_int_lt(lost, (now - start) / 20);
    sleep_for(200L * MILLISECOND);
    ck_assert(yielding_pays);
}
END_TEST

START_TEST(a_short_busy_phase_leaves_a_short_bar)
{
    for (int64_t end = now + 200L * MILLISECOND; now < end; sleep_for(50L * MICROSECOND))
        if (yielding_pays)
            yield_for(SLICE);
    ck_assert(!yielding_pays);
    sleep_for(45L * MILLISECOND);
    ck_assert(yielding_pays);
}
END_TEST

START_TEST(an_odd_hiccup_changes_nothing)
{
    for (int hiccup = 0; hiccup < 100; hiccup++) {
        yield_for(500L * MILLISECOND);
        ck_assert(yielding_pays);
    }
}
END_TEST

START_TEST(a_slice_among_many_quick_yields_changes_nothing)
{
    for (int yield = 0; yield < 100000; yield++) {
        yield_for(yield % 500 ? 4L * MICROSECOND : SLICE);
        ck_assert(yielding_pays);
    }
}
END_TEST

START_TEST(a_long_round_of_other_ranks_is_no_loss)
{
    for (int round = 0; round < 100; round++) {
        int64_t start = now;
        for (; now < start + SLICE; now += 5L * MICROSECOND)
            turn_begins(&turns, start, now);
        yielding_pays = turn_begins(&turns, start, now);
        ck_assert(yielding_pays);
    }
}
END_TEST

UNIT_MAIN(a_short_busy_phase_leaves_a_short_bar, beside_a_busy_process_few_slices_are_lost,
          an_odd_hiccup_changes_nothing, a_slice_among_many_quick_yields_changes_nothing,
          a_long_round_of_other_ranks_is_no_loss)
