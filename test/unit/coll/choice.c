/* The built-in choice follows the simulator's cost. With COSTS=allreduce, or another collective, in
 * the environment, this also prints what each of its algorithms costs. */
#include "coll/choice/policy.h"
#include "cost.h"
#include "trial.h"

#include <inttypes.h>
#include <stdio.h>

/* No choice may cost more than this many times the cheapest algorithm. */
static const double TOLERANCE = 2;

static const struct machine one_cache = {"one cache", 0, 1, 70, 70};
static const struct machine two_sockets = {"two sockets", 0, 2, 70, 250};
static const struct machine eight_caches = {"eight caches", 0, 8, 70, 200};
static const struct machine two_cores = {"two cores", 2, 1, 70, 70};
static const struct machine sixteen_cores = {"sixteen cores", 16, 2, 70, 200};
static const struct machine *const machines[] = {&one_cache, &two_sockets, &eight_caches,
                                                 &two_cores, &sixteen_cores};

enum { MACHINE_COUNT = ARRAY_LENGTH(machines) };

static struct trial trial_for(enum coll_kind kind, int size, int bytes)
{
    return (struct trial){.kind = kind,
                          .size = size,
                          .split = size,
                          .count = bytes / 8,
                          .is_on_board = true,
                          .takes_pieces = true};
}

static void build(struct trial trial, const struct machine *machine, struct network *network,
                  struct participant **participants)
{
    uint16_t domains[COLL_BOARD_MAX_RANKS];
    for (int rank = 0; rank < trial.size; rank++)
        domains[rank] = (uint16_t)machine_domain(machine, rank, trial.size);
    trial.domains = machine->domains > 1 ? domains : NULL;
    *participants = trial_open(&trial, network);
    ck_assert(network_connect(network));
}

static struct cost cost_of(struct trial trial, const char *name, const struct machine *machine)
{
    struct network network;
    struct participant *participants;
    ck_assert_ptr_null(catalog_find_algorithm(trial.kind, name, &trial.algorithm));
    build(trial, machine, &network, &participants);
    struct cost cost = cost_on(machine, &network);
    trial_close(participants, &network);
    return cost;
}

static void print_cost(const struct trial *trial, const struct machine *machine, struct cost cost)
{
    const char *wanted = getenv("COSTS");
    if (!wanted || strcmp(wanted, catalog[trial->kind].name) != 0)
        return;
    printf("%-13s %3d ranks %7d bytes %-15s %10.2f us %9" PRId64 " near %9" PRId64 " far %4" PRId64
           " wake-ups\n",
           machine->name, trial->size, 8 * trial->count, trial->algorithm->name,
           cost.nanoseconds / 1000, cost.near_lines, cost.far_lines, cost.wake_ups);
    fflush(stdout);
}

/* Only teams depend on the machine, so other schedules are built once for all. */
static void time_on_machines(const struct trial *trial, double nanoseconds[MACHINE_COUNT])
{
    bool has_teams = strstr(trial->algorithm->name, "two_level");
    struct network network;
    struct participant *participants;
    for (int i = 0; i < MACHINE_COUNT; i++) {
        if (has_teams || i == 0)
            build(*trial, machines[i], &network, &participants);
        struct cost cost = cost_on(machines[i], &network);
        ck_assert_ptr_null(network.fault);
        nanoseconds[i] = cost.nanoseconds;
        print_cost(trial, machines[i], cost);
        if (has_teams || i == MACHINE_COUNT - 1)
            trial_close(participants, &network);
    }
}

static const struct algorithm *built_in_choice(const struct trial *trial,
                                               const struct machine *machine, bool has_board)
{
    static const struct policy policy;
    struct coll_args args = {.kind = trial->kind, .size = trial->size, .bytes = 8 * trial->count};
    int core_count = machine->cores ? machine->cores : trial->size;
    enum cores cores = cores_for(trial->size, core_count, machine->domains > 1);
    return policy_choose(&policy, &args, cores, has_board);
}

static void check_choice(const struct trial *trial, int machine, bool has_board,
                         double nanoseconds[][MACHINE_COUNT])
{
    const struct algorithm *const *algorithms = catalog[trial->kind].algorithms;
    int chosen = 0;
    while (algorithms[chosen] != built_in_choice(trial, machines[machine], has_board))
        chosen++;
    for (int other = 0; algorithms[other]; other++) {
        double ratio = nanoseconds[chosen][machine] / nanoseconds[other][machine];
        if (ratio > TOLERANCE && (has_board || !algorithms[other]->uses_board))
            ck_abort_msg("%s of %d bytes on %d ranks and %s: %s costs %.1f times what %s does",
                         catalog[trial->kind].name, 8 * trial->count, trial->size,
                         machines[machine]->name, algorithms[chosen]->name, ratio,
                         algorithms[other]->name);
    }
}

/* A one-way call that has no board yet sends the messages of its algorithm for the board. */
static void check_choices(struct trial trial)
{
    enum { MOST_ALGORITHMS = 8 };
    double nanoseconds[MOST_ALGORITHMS][MACHINE_COUNT] = {0};
    for (int i = 0; (trial.algorithm = catalog[trial.kind].algorithms[i]); i++) {
        ck_assert_int_lt(i, MOST_ALGORITHMS);
        time_on_machines(&trial, nanoseconds[i]);
    }
    for (int machine = 0; machine < MACHINE_COUNT; machine++) {
        check_choice(&trial, machine, true, nanoseconds);
        if (!coll_goes_one_way(trial.kind))
            check_choice(&trial, machine, false, nanoseconds);
    }
}

START_TEST(the_choice_is_near_the_cheapest)
{
    static const int sizes[] = {2, 3, 4, 8, 12, 16, 24, 32, 48, 64, 128};
    int largest = IS_SLOW_BUILD ? 12 : COLL_BOARD_MAX_RANKS;
    for (enum coll_kind kind = 0; kind < COLL_KIND_COUNT; kind++) {
        int most_bytes = kind == COLL_BARRIER ? 8 : IS_SLOW_BUILD ? 32 * KIB : 2 * MIB;
        for (size_t i = 0; i < ARRAY_LENGTH(sizes) && sizes[i] <= largest; i++)
            for (int bytes = 8; bytes <= most_bytes; bytes *= 8)
                check_choices(trial_for(kind, sizes[i], bytes));
    }
}
END_TEST

/* Of the 31 lines that each rank reads, 16 come from the other socket. With two levels there are
 * four teams of 8, and only their leaders read far lines, two each. */
START_TEST(far_lines_are_counted)
{
    struct trial trial = trial_for(COLL_ALLREDUCE, 32, 8);
    struct cost flat = cost_of(trial, "board", &two_sockets);
    ck_assert_int_eq(flat.far_lines, 32 * 16);
    ck_assert_int_eq(flat.near_lines, 32 * 15);
    struct cost two_level = cost_of(trial, "board_two_level", &two_sockets);
    ck_assert_int_eq(two_level.far_lines, 4 * 2);
    ck_assert_int_eq(two_level.near_lines, 4 + 2 * 28);
    ck_assert_int_eq(two_level.wake_ups + cost_of(trial, "board", &one_cache).far_lines, 0);
}
END_TEST

/* Teams of 6 are no subtrees of the fixed order, and still stay within their caches. */
START_TEST(teams_follow_the_caches)
{
    struct trial trial = trial_for(COLL_ALLREDUCE, 48, 8);
    ck_assert_int_eq(cost_of(trial, "board_two_level", &eight_caches).far_lines, 8 * 7);
}
END_TEST

/* Each rank must run once to arrive and once to leave, and a tree takes more turns. */
START_TEST(wake_ups_grow_with_the_ranks_and_not_their_square)
{
    for (int size = 8; size <= 128; size *= 4) {
        struct trial trial = trial_for(COLL_BARRIER, size, 0);
        const char *chosen = built_in_choice(&trial, &two_cores, true)->name;
        int64_t wake_ups = cost_of(trial, chosen, &two_cores).wake_ups;
        ck_assert_int_ge(wake_ups, 2 * (size - 2));
        ck_assert_int_le(wake_ups, 3 * size);
        ck_assert_int_gt(cost_of(trial, "dissemination", &two_cores).wake_ups, wake_ups);
    }
}
END_TEST

UNIT_MAIN(the_choice_is_near_the_cheapest, far_lines_are_counted, teams_follow_the_caches,
          wake_ups_grow_with_the_ranks_and_not_their_square)
