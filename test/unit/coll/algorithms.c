/* Every algorithm in the catalog gives the serial result, at the cost that its file states.
 * Each runs on every number of ranks up to 128, in all variants up to 9 and in one beyond. */
#include "trial.h"

enum { MOST_RANKS = COLL_BOARD_MAX_RANKS, VARIANT_COUNT = 12 };

/* Upper bounds: rounds, messages in all, and blocks that one rank sends or receives. */
struct bounds {
    coll_builder *build;
    int64_t rounds, messages, blocks;
};

static struct bounds stated_bounds(coll_builder *build, int64_t ranks)
{
    int64_t others = ranks - 1, log = ranks > 1 ? floor_log2((uint64_t)others) + 1 : 0;
    int64_t root = 1 << (log + 1) / 2, teams = min64(3 * root, ranks);
    bool is_power_of_two = (ranks & others) == 0;
    const struct bounds bounds[] = {
        {barrier_dissemination, log, ranks * log, 0},
        {bcast_binomial, log, others, log},
        {bcast_two_level, 2, others, teams + root},
        {gather_linear, 1, others, others},
        {scatter_linear, 1, others, others},
        {gather_binomial, log, others, others},
        {scatter_binomial, log, others, others},
        {exchange_direct, 1, ranks * others, others},
        {allgather_bruck, log, ranks * log, others},
        {allgather_flat, 2, 2 * others, ranks * others},
        {allgather_ring, others, ranks * others, others},
        {allgather_two_level, 3, 2 * others + teams * teams, (teams + ranks) * root},
        {alltoall_bruck, log, ranks * log, ranks / 2 * log},
        {alltoall_pairwise, ranks, ranks * others, others},
        {neighbor_direct, 1, 2 * ranks, 2},
        {reduce_linear, 1, others, others},
        {reduce_binomial, log, others, log},
        {reduce_split, 2, (ranks + 1) * others, 3},
        {reduce_two_level, 3, 2 * others + teams * teams, root + teams * log},
        {allreduce_direct, 1, ranks * others, others},
        {allreduce_doubling, log, ranks * log, is_power_of_two ? log : others},
        {allreduce_flat, 2, 2 * others, others},
        {allreduce_tree, 2 * log, 2 * others, log},
        {allreduce_ring, 2 * others, 2 * ranks * others, 3},
        {allreduce_split, 2, 2 * ranks * others, 3},
        {reduce_scatter_direct, 1, ranks * others, others},
        {reduce_scatter_tree, log + 1, 2 * others, ranks * log},
        {scan_doubling, log, ranks * log, log},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(bounds); i++)
        if (bounds[i].build == build)
            return bounds[i];
    return (struct bounds){0};
}

static void check_bounds(const struct trial *trial, struct network *network,
                         const struct history *histories)
{
    struct bounds bounds = stated_bounds(trial->algorithm->build, trial->size);
    network_require(network, bounds.build, "no stated cost");
    for (const struct history *each = histories; each < histories + trial->size; each++) {
        bounds.messages -= each->sent_messages;
        network_require(network, each->hops <= bounds.rounds, "more rounds than stated");
        network_require(network,
                        max64(each->sent_bytes, each->received_bytes) <=
                            bounds.blocks * word.size * trial->count,
                        "more bytes than stated");
    }
    network_require(network, bounds.messages >= 0, "more messages than stated");
}

/* Returns the first fault, or NULL. */
static const char *fault_of(const struct trial *trial, bool upwards)
{
    struct network network;
    struct participant *participants = trial_open(trial, &network);
    struct history *histories = simulate(&network, upwards);
    unsigned __int128 everyone =
        trial->size < 128 ? bit_of(trial->size) - 1 : ~(unsigned __int128)0;
    for (int rank = 0; rank < trial->size && !network.fault; rank++) {
        network_require(&network, result_is_right(trial, participants, rank), "a wrong result");
        network_require(&network,
                        trial->kind != COLL_BARRIER || histories[rank].heard_from == everyone,
                        "a rank leaves before all have entered");
    }
    /* Long calls may end with a barrier, which is no part of the algorithm. */
    if (trial->split == trial->size && word.size * trial->count <= LONGEST_UNAWAITED_BLOCK)
        check_bounds(trial, &network, histories);
    free(histories);
    trial_close(participants, &network);
    return network.fault;
}

/* One cache, blocks of 3 or 6 ranks, two sockets, ranks dealt round, and uneven runs. */
static const uint16_t *make_domains(int size, int pattern)
{
    static uint16_t domains[MOST_RANKS];
    for (int rank = 0; rank < size; rank++) {
        const int choices[] = {0, rank / (size < 24 ? 3 : 6), 2 * rank / size, rank % 2,
                               floor_log2((uint64_t)rank + 3)};
        domains[rank] = (uint16_t)choices[pattern % ARRAY_LENGTH(choices)];
    }
    return pattern % 5 ? domains : NULL;
}

static void try_variant(struct trial trial, int variant)
{
    trial.split = trial.split ? trial.split : trial.size;
    trial.root = variant * 7 % trial.split;
    trial.domains = make_domains(trial.size, variant + trial.size);
    trial.has_data = trial.has_empty_blocks = true;
    trial.in_place = variant % 2;
    trial.reduces_into_right = variant % 3 == 0;
    trial.is_on_board = variant % 4 != 3 && trial.split == trial.size && variant != 4;
    trial.takes_pieces = !coll_is_reduction(trial.kind) || (variant % 6 != 0 && variant != 9);
    const char *fault = fault_of(&trial, variant / 6 % 2);
    if (fault)
        ck_abort_msg("%s=%s on %d and %d ranks, %d words, variant %d: %s", catalog[trial.kind].name,
                     trial.algorithm->name, trial.split, trial.size - trial.split, trial.count,
                     variant, fault);
}

static void try_size(struct trial trial, int size, int first_variant, int variant_count)
{
    coll_builder *build = trial.algorithm->build;
    bool splits = build == reduce_split || build == allreduce_split || build == allreduce_ring;
    trial.size = size;
    trial.count = splits ? size + size / 2 : 1 + (size <= 33);
    for (int i = 0; i < variant_count; i++)
        try_variant(trial, (first_variant + i) % VARIANT_COUNT);
}

static void try_algorithm(struct trial trial)
{
    for (int size = 1; size <= MOST_RANKS; size++) {
        if (size <= 9)
            try_size(trial, size, 0, VARIANT_COUNT);
        else if (!IS_SLOW_BUILD || size <= 17 || size == 33)
            try_size(trial, size, size + (int)trial.kind, 1);
    }

    trial.size = 3;
    trial.count = LONGEST_UNAWAITED_BLOCK / 8 + 1;
    try_variant(trial, 1);
    try_variant(trial, 4);
}

START_TEST(algorithms_match_the_serial_result)
{
    for (enum coll_kind kind = 0; kind < COLL_KIND_COUNT; kind++)
        for (const struct algorithm *const *each = catalog[kind].algorithms; *each; each++)
            try_algorithm((struct trial){.kind = kind, .algorithm = *each});
}
END_TEST

START_TEST(so_do_those_between_groups)
{
    for (enum coll_kind kind = 0; kind < COLL_KIND_COUNT; kind++) {
        struct algorithm algorithm = {.name = "between groups",
                                      .build = catalog[kind].between_groups};
        struct trial trial = {.kind = kind, .algorithm = &algorithm, .count = 2};
        for (trial.size = 2; algorithm.build && trial.size <= 8; trial.size++)
            for (trial.split = 1; trial.split < trial.size; trial.split++)
                try_variant(trial, (trial.size + trial.split) % VARIANT_COUNT);
    }
}
END_TEST

static void wait_before_receiving(struct schedule *schedule, const struct coll_args *args)
{
    schedule_send(schedule, args->send.first, 1 - args->rank);
    schedule_wait(schedule);
    schedule_receive(schedule, args->receive.first, 1 - args->rank);
}

static void read_before_publishing(struct schedule *schedule, const struct coll_args *args)
{
    schedule_receive(schedule, args->receive.first, 1 - args->rank);
    schedule_send(schedule, args->send.first, 1 - args->rank);
}

static void forget_to_wait(struct schedule *schedule, const struct coll_args *args)
{
    struct buffer other = schedule_scratch(schedule, args->send.first);
    schedule_send(schedule, args->send.first, 1 - args->rank);
    schedule_receive(schedule, other, 1 - args->rank);
    schedule_reduce(schedule, args->receive.first, args->send.first, other);
}

static void overwrite_the_input(struct schedule *schedule, const struct coll_args *args)
{
    schedule_send(schedule, args->send.first, 1 - args->rank);
    order_fold(schedule, args, args->send.first, args->send.first);
}

static void read_another_round(struct schedule *schedule, const struct coll_args *args)
{
    schedule_send(schedule, args->send.first, 1 - args->rank);
    schedule_round(schedule, 1);
    schedule_receive(schedule, args->receive.first, 1 - args->rank);
}

static void put_myself_first(struct schedule *schedule, const struct coll_args *args)
{
    schedule_send(schedule, args->send.first, 1 - args->rank);
    schedule_receive_reduce(schedule, args->receive.first, args->send.first, 1 - args->rank, false);
}

START_TEST(faulty_algorithms_are_caught)
{
    const struct {
        enum coll_kind kind;
        coll_builder *build;
        const char *fault;
    } cases[] = {
        {COLL_ALLREDUCE, wait_before_receiving, "deadlock"},
        {COLL_ALLREDUCE, read_before_publishing, "deadlock"},
        {COLL_ALLREDUCE, forget_to_wait, "data is used before it has arrived"},
        {COLL_ALLREDUCE, overwrite_the_input, "data is overwritten before it has been sent"},
        {COLL_ALLREDUCE, read_another_round, "a receive that nobody sends to"},
        {COLL_ALLREDUCE, put_myself_first, "a wrong result"},
        {COLL_BARRIER, gather_linear, "a rank leaves before all have entered"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct algorithm algorithm = {"faulty", cases[i].build, true};
        struct trial trial = {cases[i].kind,       &algorithm,          .size = 2,
                              .split = 2,          .count = 1,          .has_data = true,
                              .is_on_board = true, .takes_pieces = true};
        const char *fault = fault_of(&trial, true);
        ck_assert_str_eq(fault ? fault : "none", cases[i].fault);
    }
}
END_TEST

UNIT_MAIN(algorithms_match_the_serial_result, so_do_those_between_groups,
          faulty_algorithms_are_caught)
