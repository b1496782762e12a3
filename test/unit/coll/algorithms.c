/* Every algorithm gives the serial result on 1 to 1,024 ranks, at the cost that its file states. */
#include "coll/catalog.h"
#include "simulator.h"

#include <stdio.h>

static struct dtype word = {.size = 8, .extent = 8, .true_extent = 8, .dense = true};

static struct {
    enum coll_kind kind;
    int size, root, count;
    bool in_place;
} trial;

static uint64_t input_of(int rank, int64_t index)
{
    return (uint64_t)rank << 32 | (uint64_t)index;
}

static uint64_t serial(int first, int count, int64_t index)
{
    if (count == 1)
        return input_of(first, index);
    int left = 1;
    while (2 * left < count)
        left *= 2;
    return combine(serial(first, left, index), serial(first + left, count - left, index));
}

static bool is_among(uint32_t kinds)
{
    return kinds >> trial.kind & 1;
}

#define KIND(name) (1U << COLL_##name)
#define SCATTERS (KIND(SCATTER) | KIND(SCATTERV))
#define GATHERS (KIND(GATHER) | KIND(GATHERV))
#define ALLGATHERS (KIND(ALLGATHER) | KIND(ALLGATHERV))
#define ALLTOALLS (KIND(ALLTOALL) | KIND(ALLTOALLV))
#define REDUCE_SCATTERS (KIND(REDUCE_SCATTER) | KIND(REDUCE_SCATTER_BLOCK))
#define IRREGULAR                                                                                  \
    (KIND(GATHERV) | KIND(SCATTERV) | KIND(ALLGATHERV) | KIND(ALLTOALLV) | KIND(REDUCE_SCATTER))

/* The length of a rank's block, which in an all-to-all depends on the other rank too. */
static int count_of(int rank, int other)
{
    int sum = rank + (is_among(ALLTOALLS) ? other : 0);
    return is_among(IRREGULAR) && sum % 3 == 1 ? 0 : trial.count;
}

static struct blocks make_blocks(int me, bool one_per_rank)
{
    int count = one_per_rank ? trial.size : 1;
    uint64_t *data = allocate_zeroed((size_t)count * (size_t)trial.count + 1, sizeof *data);
    struct buffer first = {data, count_of(one_per_rank ? 0 : me, me), &word};
    if (!one_per_rank)
        return blocks_single(first);
    if (!is_among(IRREGULAR))
        return blocks_in_a_row(first);
    struct buffer *list = allocate((size_t)count * sizeof *list);
    for (int rank = 0; rank < count; data += list[rank++].count)
        list[rank] = (struct buffer){data, count_of(rank, me), &word};
    return (struct blocks){.first = first, .list = list};
}

static void free_blocks(const struct blocks *blocks)
{
    free(blocks->first.base);
    free((void *)blocks->list);
}

static void fill(struct buffer buffer, int rank, int block)
{
    for (int64_t i = 0; i < buffer.count; i++)
        ((uint64_t *)buffer.base)[i] = input_of(rank, (int64_t)block * trial.count + i);
}

/* `send` and `receive` are separate memory, of which in-place arguments use one. */
static struct coll_args make_args(int me, struct blocks send, struct blocks receive)
{
    struct coll_args args = {trial.kind,
                             me,
                             trial.size,
                             .root = trial.root,
                             .send = send,
                             .receive = receive,
                             .bytes = 8 * trial.count};
    bool at_root_only = is_among(SCATTERS | GATHERS | KIND(REDUCE));
    args.in_place = trial.in_place && (!at_root_only || me == trial.root);
    if (args.in_place && is_among(SCATTERS))
        args.receive = blocks_single(block_at(&send, me));
    else if (args.in_place && is_among(GATHERS | ALLGATHERS))
        args.send = blocks_single(block_at(&receive, me));
    else if (args.in_place && is_among(REDUCE_SCATTERS))
        args.receive.first.base = send.first.base;
    else if (args.in_place || trial.kind == COLL_BCAST)
        args.send = receive;

    bool sends_many = is_among(SCATTERS | ALLTOALLS | REDUCE_SCATTERS);
    for (int block = 0; block < (sends_many ? trial.size : 1); block++)
        fill(block_at(&args.send, block), me, block);
    return args;
}

static uint64_t expected_at(int me, int block, int64_t i)
{
    int64_t in_my_block = (int64_t)me * trial.count + i;
    if (is_among(KIND(BCAST) | SCATTERS))
        return input_of(trial.root, is_among(SCATTERS) ? in_my_block : i);
    if (is_among(GATHERS | ALLGATHERS | ALLTOALLS))
        return input_of(block, is_among(ALLTOALLS) ? in_my_block : i);
    int ranks = is_among(KIND(SCAN) | KIND(EXSCAN)) ? me + (trial.kind == COLL_SCAN) : trial.size;
    return serial(0, ranks, is_among(REDUCE_SCATTERS) ? in_my_block : i);
}

static void check_result(const struct coll_args *args, const struct coll_args *first_rank)
{
    if (trial.kind == COLL_BARRIER || (trial.kind == COLL_EXSCAN && args->rank == 0) ||
        (is_among(GATHERS | KIND(REDUCE)) && args->rank != trial.root))
        return;
    bool repeats_first = trial.kind == COLL_ALLREDUCE && args->rank > 0;
    for (int block = 0; block < (is_among(GATHERS | ALLGATHERS | ALLTOALLS) ? trial.size : 1);
         block++) {
        struct buffer result = block_at(&args->receive, block);
        for (int64_t i = 0; i < result.count; i++)
            REQUIRE(((uint64_t *)result.base)[i] ==
                    (repeats_first ? ((uint64_t *)first_rank->receive.first.base)[i]
                                   : expected_at(args->rank, block, i)));
    }
}

/* Upper bounds: rounds, messages in all, and blocks that one rank sends or receives. */
struct cost {
    coll_builder *build;
    int64_t rounds, messages, blocks;
};

static struct cost stated_cost(coll_builder *build, int64_t ranks)
{
    int64_t others = ranks - 1, log = ranks > 1 ? floor_log2((uint64_t)others) + 1 : 0;
    bool is_power_of_two = (ranks & others) == 0;
    const struct cost costs[] = {
        {barrier_dissemination, log, ranks * log, 0},
        {barrier_flat, 2, 2 * others, 0},
        {bcast_binomial, log, others, log},
        {gather_linear, 1, others, others},
        {scatter_linear, 1, others, others},
        {gather_binomial, log, others, others},
        {scatter_binomial, log, others, others},
        {exchange_direct, 1, ranks * others, others},
        {allgather_bruck, log, ranks * log, others},
        {allgather_flat, 2, 2 * others, ranks * others},
        {allgather_ring, others, ranks * others, others},
        {alltoall_bruck, log, ranks * log, ranks / 2 * log},
        {alltoall_pairwise, ranks, ranks * others, others},
        {reduce_linear, 1, others, others},
        {reduce_binomial, log, others, log},
        {reduce_split, 2, (ranks + 1) * others, 3},
        {allreduce_doubling, log, ranks * log, is_power_of_two ? log : others},
        {allreduce_flat, 2, 2 * others, others},
        {allreduce_tree, 2 * log, 2 * others, log},
        {allreduce_split, 2, 2 * ranks * others, 3},
        {reduce_scatter_direct, 1, ranks * others, others},
        {reduce_scatter_tree, log + 1, 2 * others, ranks * log},
        {scan_doubling, log, ranks * log, log},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(costs); i++)
        if (costs[i].build == build)
            return costs[i];
    ck_abort_msg("%s has no stated cost", simulation.label);
    return (struct cost){0};
}

static void check_cost(coll_builder *build)
{
    struct cost cost = stated_cost(build, trial.size);
    REQUIRE(simulation.message_count <= cost.messages);
    for (int me = 0; me < trial.size; me++) {
        const struct simulated_rank *rank = &simulation.ranks[me];
        REQUIRE(rank->round <= cost.rounds);
        REQUIRE(max64(rank->sent_bytes, rank->received_bytes) <= cost.blocks * 8 * trial.count);
    }
}

static void simulate(const struct algorithm *algorithm, int size, int variant)
{
    bool is_rooted = is_among(KIND(BCAST) | SCATTERS | GATHERS | KIND(REDUCE));
    bool splits = algorithm->build == reduce_split || algorithm->build == allreduce_split;
    trial.size = size;
    trial.root = is_rooted ? variant * 7 % size : 0;
    trial.count = splits ? size + size / 2 * (size < 100) : 1 + (size < 100);
    trial.in_place = variant % 2;
    snprintf(simulation.label, sizeof simulation.label, "%s=%s on %d ranks, variant %d",
             catalog[trial.kind].name, algorithm->name, size, variant);

    struct {
        struct blocks send, receive;
        struct coll_args args;
    } *ranks = allocate((size_t)size * sizeof *ranks);
    simulation_open(size);
    for (int me = 0; me < size; me++) {
        bool is_root = me == trial.root;
        ranks[me].send = make_blocks(me, is_among(ALLTOALLS | REDUCE_SCATTERS | SCATTERS));
        ranks[me].receive =
            make_blocks(me, is_among(ALLTOALLS | ALLGATHERS | (is_root ? GATHERS : 0)));
        ranks[me].args = make_args(me, ranks[me].send, ranks[me].receive);
        simulation.ranks[me].local_size = size;
        simulation.ranks[me].schedule.power = variant % 3;
        catalog_build(&simulation.ranks[me].schedule, &ranks[me].args, algorithm);
    }
    simulation_run(variant / 6 % 2);
    check_cost(algorithm->build);
    for (int me = 0; me < size; me++)
        check_result(&ranks[me].args, &ranks[0].args);
    for (int me = 0; me < size; me++) {
        free_blocks(&ranks[me].send);
        free_blocks(&ranks[me].receive);
    }
    simulation_close();
    free(ranks);
}

static void simulate_all_sizes(const struct algorithm *algorithm, bool at_the_limit)
{
    for (int size = 1; size <= 17; size++)
        for (int variant = 0; variant < 12; variant++)
            simulate(algorithm, size, variant);
    const int sizes[] = {31, 32, 33, 64, 100, 129};
    for (int i = 0; i < (int)ARRAY_LENGTH(sizes); i++)
        simulate(algorithm, sizes[i], i);
    if (!at_the_limit)
        return;
    simulate(algorithm, 1024, 2);
    if (stated_cost(algorithm->build, 1000).messages < 100 * 1000 &&
        !is_among(ALLTOALLS | ALLGATHERS))
        simulate(algorithm, 1000, 9);
}

/* An irregular form shares its algorithms with the regular one, which is taken to the limit. */
START_TEST(algorithms_match_the_serial_result)
{
    for (trial.kind = 0; trial.kind < COLL_KIND_COUNT; trial.kind++)
        for (int i = 0; trial.kind != COLL_NEIGHBOR && catalog[trial.kind].algorithms[i]; i++)
            if (!catalog[trial.kind].algorithms[i]->uses_board)
                simulate_all_sizes(catalog[trial.kind].algorithms[i], !is_among(IRREGULAR));
}
END_TEST

/* The late rank starts in round LATE, so whoever has heard from it ends in a later one.
 * Ranks from `split` on are the second group of an intercommunicator. */
static void hold_back(coll_builder *build, int size, int split, int late)
{
    enum { LATE = 1000 };
    snprintf(simulation.label, sizeof simulation.label, "rank %d of %d is late", late, size);
    simulation_open(size);
    for (int me = 0; me < size; me++) {
        struct simulated_rank *rank = &simulation.ranks[me];
        rank->first_local = me < split ? 0 : split;
        rank->first_remote = me < split ? split : 0;
        rank->local_size = me < split ? split : size - split;
        rank->round = rank->arriving_round = me == late ? LATE : 0;
        build(&rank->schedule,
              &(struct coll_args){COLL_BARRIER, me - rank->first_local, .size = rank->local_size,
                                  .remote_size = size - rank->local_size});
    }
    simulation_run(true);
    for (int me = 0; me < size; me++)
        REQUIRE(simulation.ranks[me].round >= LATE);
    simulation_close();
}

START_TEST(barriers_wait_for_every_rank)
{
    coll_builder *const builders[] = {barrier_dissemination, barrier_flat, barrier_inter};
    for (size_t i = 0; i < ARRAY_LENGTH(builders); i++) {
        for (int size = 2; size <= 19; size++) {
            int split = builders[i] == barrier_inter ? (size + 2) / 3 : size;
            for (int late = 0; late < size; late++)
                hold_back(builders[i], size, split, late);
        }
    }
}
END_TEST

UNIT_MAIN(algorithms_match_the_serial_result, barriers_wait_for_every_rank)
