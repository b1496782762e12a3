#include "coll/choice/catalog.h"

#include <stdlib.h>
#include <strings.h>

#define ALGORITHMS(...) ((const struct algorithm *const[]){__VA_ARGS__, NULL})
#define PREFERENCES(...) ((const struct preference[]){__VA_ARGS__})
#define ANY_BYTES INT64_MAX

static const struct algorithm board_exchange = {"board", exchange_direct, true};
static const struct algorithm board_scatter = {"board", scatter_linear, true};
static const struct algorithm board_gather = {"board", gather_linear, true};
static const struct algorithm board_reduce = {"board", reduce_linear, true};
static const struct algorithm board_allreduce = {"board", allreduce_direct, true};
static const struct algorithm board_reduce_scatter = {"board", reduce_scatter_direct, true};
static const struct algorithm board_split_reduce = {"board_split", reduce_split, true};
static const struct algorithm board_split_allreduce = {"board_split", allreduce_split, true};
static const struct algorithm two_level_bcast = {"board_two_level", bcast_two_level, true};
static const struct algorithm two_level_allgather = {"board_two_level", allgather_two_level, true};
static const struct algorithm two_level_reduce = {"board_two_level", reduce_two_level, true};
static const struct algorithm dissemination = {"dissemination", barrier_dissemination, false};
static const struct algorithm binomial_bcast = {"binomial", bcast_binomial, false};
static const struct algorithm linear_scatter = {"linear", scatter_linear, false};
static const struct algorithm binomial_scatter = {"binomial", scatter_binomial, false};
static const struct algorithm linear_gather = {"linear", gather_linear, false};
static const struct algorithm binomial_gather = {"binomial", gather_binomial, false};
static const struct algorithm direct_exchange = {"direct", exchange_direct, false};
static const struct algorithm bruck_allgather = {"bruck", allgather_bruck, false};
static const struct algorithm flat_allgather = {"flat", allgather_flat, false};
static const struct algorithm ring_allgather = {"ring", allgather_ring, false};
static const struct algorithm bruck_alltoall = {"bruck", alltoall_bruck, false};
static const struct algorithm pairwise_alltoall = {"pairwise", alltoall_pairwise, false};
static const struct algorithm direct_neighbor = {"direct", neighbor_direct, false};
static const struct algorithm linear_reduce = {"linear", reduce_linear, false};
static const struct algorithm binomial_reduce = {"binomial", reduce_binomial, false};
static const struct algorithm split_reduce = {"split", reduce_split, false};
static const struct algorithm doubling_allreduce = {"doubling", allreduce_doubling, false};
static const struct algorithm flat_allreduce = {"flat", allreduce_flat, false};
static const struct algorithm ring_allreduce = {"ring", allreduce_ring, false};
static const struct algorithm split_allreduce = {"split", allreduce_split, false};
static const struct algorithm tree_allreduce = {"tree", allreduce_tree, false};
static const struct algorithm direct_reduce_scatter = {"direct", reduce_scatter_direct, false};
static const struct algorithm tree_reduce_scatter = {"tree", reduce_scatter_tree, false};
static const struct algorithm doubling_scan = {"doubling", scan_doubling, false};

/* A preference is: cores, fewest ranks, most bytes, algorithm. Those for up to 8 ranks on two cores
 * were timed. The others follow the simulator's cost, and test/unit/coll/choice.c holds them to it.
 * A one-way call goes past the rules for a board only if it has too many ranks for one. */
/* clang-format off */
#define OTHERWISE(algorithm) {ANY_CORES, 1, ANY_BYTES, algorithm}
#define ON_BOARD OTHERWISE
#define OTHER_ALLGATHERS ON_BOARD(&board_exchange), {SHARED_CORES, 9, 512, &flat_allgather}, \
    {OWN_CORES, 9, 4 * KIB, &bruck_allgather}, {OWN_CORES, 33, ANY_BYTES, &ring_allgather}, \
    OTHERWISE(&direct_exchange)

static const struct preference for_reduce_scatter[] = {
    ON_BOARD(&board_reduce_scatter),
    {SHARED_CORES, 9, KIB, &tree_reduce_scatter},
    {OWN_CORES, 9, 256, &tree_reduce_scatter},
    OTHERWISE(&direct_reduce_scatter)};

static const struct preference for_scan[] = {
    {FAR_CORES, 12, ANY_BYTES, &doubling_scan},
    {NEAR_CORES, 32, ANY_BYTES, &doubling_scan},
    {ANY_CORES, 1, 512, &board_allreduce},
    {FEW_SHARED_CORES, 1, 2 * KIB, &board_allreduce},
    {ANY_CORES, 12, ANY_BYTES, &doubling_scan},
    ON_BOARD(&board_allreduce),
    OTHERWISE(&doubling_scan)};

const struct catalog_entry catalog[COLL_KIND_COUNT] = {
    [COLL_BARRIER] = {"barrier",
        ALGORITHMS(&board_exchange, &two_level_allgather, &dissemination, &flat_allgather),
        PREFERENCES({FAR_CORES, 12, ANY_BYTES, &two_level_allgather},
                    {NEAR_CORES, 24, ANY_BYTES, &two_level_allgather},
                    ON_BOARD(&board_exchange),
                    {SHARED_CORES, 3, ANY_BYTES, &flat_allgather},
                    OTHERWISE(&dissemination)),
        barrier_inter},
    [COLL_BCAST] = {"bcast",
        ALGORITHMS(&board_scatter, &two_level_bcast, &binomial_bcast, &linear_scatter),
        PREFERENCES({FAR_CORES, 16, 8 * KIB, &two_level_bcast},
                    ON_BOARD(&board_scatter),
                    {SHARED_CORES, 1, 4 * KIB, &linear_scatter},
                    OTHERWISE(&binomial_bcast)),
        scatter_linear},
    [COLL_GATHER] = {"gather",
        ALGORITHMS(&board_gather, &binomial_gather, &linear_gather),
        PREFERENCES({FAR_CORES, 24, 512, &binomial_gather},
                    {NEAR_CORES, 48, 256, &binomial_gather},
                    ON_BOARD(&board_gather),
                    OTHERWISE(&linear_gather)),
        gather_linear},
    [COLL_GATHERV] = {"gatherv",
        ALGORITHMS(&board_gather, &linear_gather),
        PREFERENCES(ON_BOARD(&board_gather), OTHERWISE(&linear_gather)),
        gather_linear},
    [COLL_SCATTER] = {"scatter",
        ALGORITHMS(&board_scatter, &binomial_scatter, &linear_scatter),
        PREFERENCES({FAR_CORES, 48, 256, &binomial_scatter},
                    ON_BOARD(&board_scatter),
                    {OWN_CORES, 33, 256, &binomial_scatter},
                    OTHERWISE(&linear_scatter)),
        scatter_linear},
    [COLL_SCATTERV] = {"scatterv",
        ALGORITHMS(&board_scatter, &linear_scatter),
        PREFERENCES(ON_BOARD(&board_scatter), OTHERWISE(&linear_scatter)),
        scatter_linear},
    [COLL_ALLGATHER] = {"allgather",
        ALGORITHMS(&board_exchange, &two_level_allgather, &bruck_allgather, &direct_exchange,
                   &flat_allgather, &ring_allgather),
        PREFERENCES({FAR_CORES, 12, 512, &two_level_allgather},
                    {NEAR_CORES, 32, 256, &two_level_allgather},
                    {MANY_SHARED_CORES, 48, 2 * KIB, &two_level_allgather},
                    OTHER_ALLGATHERS),
        exchange_direct},
    [COLL_ALLGATHERV] = {"allgatherv",
        ALGORITHMS(&board_exchange, &bruck_allgather, &direct_exchange, &flat_allgather,
                   &ring_allgather),
        PREFERENCES({FAR_CORES, 16, 512, &bruck_allgather},
                    {NEAR_CORES, 48, 256, &bruck_allgather},
                    OTHER_ALLGATHERS),
        exchange_direct},
    [COLL_ALLTOALL] = {"alltoall",
        ALGORITHMS(&board_exchange, &bruck_alltoall, &direct_exchange, &pairwise_alltoall),
        PREFERENCES({FAR_CORES, 32, 256, &bruck_alltoall},
                    ON_BOARD(&board_exchange),
                    {ANY_CORES, 24, 256, &bruck_alltoall},
                    {ANY_CORES, 1, 256 * KIB, &direct_exchange},
                    OTHERWISE(&pairwise_alltoall)),
        exchange_direct},
    [COLL_ALLTOALLV] = {"alltoallv",
        ALGORITHMS(&board_exchange, &direct_exchange, &pairwise_alltoall),
        PREFERENCES(ON_BOARD(&board_exchange), OTHERWISE(&direct_exchange)),
        exchange_direct},
    [COLL_NEIGHBOR] = {"neighbor",
        ALGORITHMS(&direct_neighbor), PREFERENCES(OTHERWISE(&direct_neighbor)), NULL},
    [COLL_REDUCE] = {"reduce",
        ALGORITHMS(&board_reduce, &board_split_reduce, &two_level_reduce, &binomial_reduce,
                   &linear_reduce, &split_reduce),
        PREFERENCES({OWN_CORES, 12, 512, &two_level_reduce},
                    {OWN_CORES, 12, 8 * KIB, &binomial_reduce},
                    {FAR_CORES, 96, 32 * KIB, &binomial_reduce},
                    {MANY_SHARED_CORES, 24, 4 * KIB, &two_level_reduce},
                    {ANY_CORES, 1, 4 * KIB, &board_reduce},
                    {FEW_SHARED_CORES, 1, 64 * KIB, &board_reduce},
                    {MANY_SHARED_CORES, 3, ANY_BYTES, &binomial_reduce},
                    {FEW_SHARED_CORES, 12, ANY_BYTES, &binomial_reduce},
                    {OWN_CORES, 3, ANY_BYTES, &board_split_reduce},
                    ON_BOARD(&board_reduce),
                    {OWN_CORES, 1, 256 * KIB, &binomial_reduce},
                    OTHERWISE(&split_reduce)),
        reduce_linear},
    [COLL_ALLREDUCE] = {"allreduce",
        ALGORITHMS(&board_allreduce, &board_split_allreduce, &two_level_reduce,
                   &doubling_allreduce, &flat_allreduce, &ring_allreduce, &split_allreduce,
                   &tree_allreduce),
        PREFERENCES({FAR_CORES, 12, 512, &two_level_reduce},
                    {NEAR_CORES, 24, 512, &two_level_reduce},
                    {OWN_CORES, 12, 512, &board_allreduce},
                    {FAR_CORES, 12, 8 * KIB, &doubling_allreduce},
                    {FAR_CORES, 96, 32 * KIB, &doubling_allreduce},
                    {NEAR_CORES, 12, 2 * KIB, &doubling_allreduce},
                    {NEAR_CORES, 64, 8 * KIB, &doubling_allreduce},
                    {SHARED_CORES, 1, 256, &board_allreduce},
                    {SHARED_CORES, 24, 8 * KIB, &two_level_reduce},
                    {SHARED_CORES, 64, 32 * KIB, &two_level_reduce},
                    {ANY_CORES, 1, 2 * KIB, &board_allreduce},
                    {ANY_CORES, 3, ANY_BYTES, &board_split_allreduce},
                    {ANY_CORES, 1, MIB, &board_allreduce},
                    ON_BOARD(&board_split_allreduce),
                    {SHARED_CORES, 12, 64 * KIB, &tree_allreduce},
                    {SHARED_CORES, 3, 16 * KIB, &flat_allreduce},
                    {OWN_CORES, 1, 16 * KIB, &doubling_allreduce},
                    {OWN_CORES, 48, 64 * KIB, &doubling_allreduce},
                    {ANY_CORES, 3, ANY_BYTES, &split_allreduce},
                    OTHERWISE(&doubling_allreduce)),
        allreduce_inter},
    [COLL_REDUCE_SCATTER_BLOCK] = {"reduce_scatter_block",
        ALGORITHMS(&board_reduce_scatter, &direct_reduce_scatter, &tree_reduce_scatter),
        for_reduce_scatter, reduce_scatter_inter},
    [COLL_REDUCE_SCATTER] = {"reduce_scatter",
        ALGORITHMS(&board_reduce_scatter, &direct_reduce_scatter, &tree_reduce_scatter),
        for_reduce_scatter, reduce_scatter_inter},
    [COLL_SCAN] = {"scan", ALGORITHMS(&board_allreduce, &doubling_scan), for_scan, NULL},
    [COLL_EXSCAN] = {"exscan", ALGORITHMS(&board_allreduce, &doubling_scan), for_scan, NULL},
};
/* clang-format on */

/* Takes over `message`. */
static char *with_choice(char *message, const char *choice, bool is_first)
{
    char *longer = format_string("%s%s%s", message, is_first ? "\n  Choose from " : ", ", choice);
    free(message);
    return longer;
}

char *catalog_find_kind(const char *name, enum coll_kind *kind)
{
    for (*kind = 0; *kind < COLL_KIND_COUNT; ++*kind)
        if (strcasecmp(name, catalog[*kind].name) == 0)
            return NULL;
    char *message = format_string("there is no collective '%.40s'", name);
    for (int i = 0; i < COLL_KIND_COUNT; i++)
        message = with_choice(message, catalog[i].name, i == 0);
    return message;
}

char *catalog_find_algorithm(enum coll_kind kind, const char *name,
                             const struct algorithm **algorithm)
{
    *algorithm = NULL;
    if (strcasecmp(name, CATALOG_DEFAULT) == 0)
        return NULL;
    const struct algorithm *const *choices = catalog[kind].algorithms;
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(name, choices[i]->name) == 0) {
            *algorithm = choices[i];
            return NULL;
        }
    }
    char *message = format_string("%s has no algorithm '%.40s'", catalog[kind].name, name);
    for (int i = 0; choices[i]; i++)
        message = with_choice(message, choices[i]->name, i == 0);
    return with_choice(message, CATALOG_DEFAULT, false);
}

/* Readers of a long block hold each other up on a board and not as messages, so both ways all wait
 * for all. Between two ranks, the block by itself makes both wait. */
static void await_all_if_long(struct schedule *schedule, const struct coll_args *args)
{
    if (!coll_goes_one_way(args->kind) || args->bytes <= LONGEST_UNAWAITED_BLOCK || args->size <= 2)
        return;
    schedule_wait(schedule);
    if (schedule->is_on_board)
        schedule_await_all(schedule);
    else
        barrier_dissemination(schedule, args);
}

void catalog_build(struct schedule *schedule, const struct coll_args *args,
                   const struct algorithm *algorithm)
{
    schedule->needs_whole_messages = args->kind == COLL_BCAST || coll_is_reduction(args->kind);
    if (args->remote_size) {
        if (args->root != COLL_ROOT_IS_OTHER)
            catalog[args->kind].between_groups(schedule, args);
        return;
    }
    schedule->is_on_board &= algorithm->uses_board;
    algorithm->build(schedule, args);
    if (algorithm->uses_board)
        await_all_if_long(schedule, args);
    schedule_finish(schedule, args);
}
