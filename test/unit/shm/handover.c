/* The choice among kinds of store, on made-up costs, and the copies that it makes. */
#include "shm/handover.h"
#include "test/unit/unit.h"

static const int64_t near_cores[STORE_KIND_COUNT] = {30, 28, 25};
static const int64_t far_cores[STORE_KIND_COUNT] = {400, 380, 35};

static struct handover handover;
static int64_t copy_bytes_each = 32 * KIB;

/* Returns the cost of so many copies. */
static int64_t simulate(const int64_t *costs, int copies)
{
    int64_t total = 0;
    for (int copy = 0; copy < copies; copy++) {
        if (handover.copies_left > 0) {
            handover.copies_left--;
            total += costs[handover.choice];
        } else if (handover.probes_left > 0) {
            total +=
                costs[handover.choice] + costs[STORE_VECTOR] * SHORTEST_HANDOVER / copy_bytes_each;
            handover_note_probe(&handover, costs[STORE_VECTOR]);
        } else {
            total += costs[handover_candidate(&handover)];
            handover_note_cost(&handover, costs[handover_candidate(&handover)], copy_bytes_each);
        }
    }
    return total;
}

START_TEST(the_choice_follows_the_cores_within_a_few_hundred_copies)
{
    for (int move = 0; move < 3; move++) {
        simulate(near_cores, 300);
        ck_assert_int_eq(handover.choice, STORE_STRING);
        simulate(near_cores, 5000);
        simulate(far_cores, 300);
        ck_assert_int_eq(handover.choice, STORE_STREAMING);
        simulate(far_cores, 5000);
    }
}
END_TEST

START_TEST(short_copies_stream_on_a_smaller_lead)
{
    static const int64_t costs[STORE_KIND_COUNT] = {170, 165, 100};
    copy_bytes_each = 4 * KIB;
    simulate(costs, 5000);
    ck_assert_int_eq(handover.choice, STORE_STREAMING);
    copy_bytes_each = 32 * KIB;
    simulate(costs, 5000);
    ck_assert_int_eq(handover.choice, STORE_STRING);
}
END_TEST

START_TEST(trials_cost_a_few_percent)
{
    enum { COPIES = 1000000 };
    ck_assert_int_lt(simulate(far_cores, COPIES), far_cores[STORE_STREAMING] * COPIES * 106 / 100);
}
END_TEST

START_TEST(one_interrupted_copy_changes_nothing)
{
    for (int interrupted = 0; interrupted < 9; interrupted++) {
        handover.copies_left = 0;
        for (int sample = 0; handover.copies_left == 0; sample++)
            handover_note_cost(&handover,
                               sample == interrupted ? 1000000
                                                     : near_cores[handover_candidate(&handover)],
                               copy_bytes_each);
        ck_assert_int_eq(handover.choice, STORE_STRING);
    }
}
END_TEST

START_TEST(own_stores_leave_room_for_trials_and_streaming)
{
    handover = (struct handover){.choice = STORE_VECTOR, .copies_left = 2};
    ck_assert(handover_allows_own_stores(&handover) && handover_allows_own_stores(&handover));
    ck_assert(!handover_allows_own_stores(&handover));
    handover = (struct handover){.choice = STORE_STREAMING, .copies_left = 2};
    ck_assert(!handover_allows_own_stores(&handover));
}
END_TEST

START_TEST(every_copy_is_exact_during_trials_and_between_them)
{
    static char from[3 * SHORTEST_HANDOVER], to[sizeof from + CACHE_LINE + 1];
    for (size_t copy = 0; copy < 300; copy++) {
        size_t bytes = mix64(copy) % sizeof from;
        size_t shift = copy % CACHE_LINE;
        for (size_t i = 0; i < bytes; i++)
            from[i] = (char)(mix64(copy + i) | 1);
        memset(to, 0, sizeof to);
        hand_over(&handover, to + shift, from, bytes);
        ck_assert(memcmp(to + shift, from, bytes) == 0 && to[shift + bytes] == 0);
    }
}
END_TEST

UNIT_MAIN(the_choice_follows_the_cores_within_a_few_hundred_copies,
          short_copies_stream_on_a_smaller_lead, trials_cost_a_few_percent,
          one_interrupted_copy_changes_nothing, own_stores_leave_room_for_trials_and_streaming,
          every_copy_is_exact_during_trials_and_between_them)
