#include "coll/catalog.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#define ALGORITHMS(...) ((const struct algorithm *const[]){__VA_ARGS__, NULL})
#define PREFERENCES(...) ((const struct preference[]){__VA_ARGS__})
#define ANY_RANKS INT_MAX
#define ANY_BYTES INT64_MAX
#define OTHERWISE(algorithm)                                                                       \
    {                                                                                              \
        ANY_CORES, ANY_RANKS, ANY_BYTES, algorithm                                                 \
    }
#define ON_BOARD(algorithm)                                                                        \
    {                                                                                              \
        ANY_CORES, COLL_BOARD_MAX_RANKS, ANY_BYTES, algorithm                                      \
    }

enum {
    /* Up to here, talking to every rank in turn is quicker than the rounds of a tree. */
    FEW_RANKS = 8,
    /* Up to here, so is reading a line of the board from every rank. */
    SOME_RANKS = 32,
};

static const struct algorithm board_exchange = {"board", exchange_direct, true};
static const struct algorithm board_scatter = {"board", scatter_linear, true};
static const struct algorithm board_gather = {"board", gather_linear, true};
static const struct algorithm board_reduce = {"board", reduce_linear, true};
static const struct algorithm board_allreduce = {"board", allreduce_direct, true};
static const struct algorithm board_reduce_scatter = {"board", reduce_scatter_direct, true};
static const struct algorithm board_split_reduce = {"board_split", reduce_split, true};
static const struct algorithm board_split_allreduce = {"board_split", allreduce_split, true};
static const struct algorithm dissemination = {"dissemination", barrier_dissemination, false};
static const struct algorithm flat_barrier = {"flat", barrier_flat, false};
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
static const struct algorithm split_allreduce = {"split", allreduce_split, false};
static const struct algorithm tree_allreduce = {"tree", allreduce_tree, false};
static const struct algorithm direct_reduce_scatter = {"direct", reduce_scatter_direct, false};
static const struct algorithm tree_reduce_scatter = {"tree", reduce_scatter_tree, false};
static const struct algorithm doubling_scan = {"doubling", scan_doubling, false};

/* clang-format off */
const struct catalog_entry catalog[COLL_KIND_COUNT] = {
    [COLL_BARRIER] = {"barrier",
        ALGORITHMS(&board_exchange, &dissemination, &flat_barrier),
        PREFERENCES({OWN_CORES, SOME_RANKS, ANY_BYTES, &board_exchange},
                    {OWN_CORES, ANY_RANKS, ANY_BYTES, &dissemination},
                    ON_BOARD(&board_exchange),
                    {ANY_CORES, 2, ANY_BYTES, &dissemination},
                    OTHERWISE(&flat_barrier)),
        barrier_inter},
    [COLL_BCAST] = {"bcast",
        ALGORITHMS(&board_scatter, &binomial_bcast, &linear_scatter),
        PREFERENCES(ON_BOARD(&board_scatter),
                    {ANY_CORES, FEW_RANKS / 2, ANY_BYTES, &linear_scatter},
                    {SHARED_CORES, ANY_RANKS, 4 * KIB, &linear_scatter},
                    OTHERWISE(&binomial_bcast)),
        scatter_linear},
    [COLL_GATHER] = {"gather",
        ALGORITHMS(&board_gather, &binomial_gather, &linear_gather),
        PREFERENCES(ON_BOARD(&board_gather),
                    {ANY_CORES, SOME_RANKS, ANY_BYTES, &linear_gather},
                    {OWN_CORES, ANY_RANKS, 256, &binomial_gather},
                    OTHERWISE(&linear_gather)),
        gather_linear},
    [COLL_GATHERV] = {"gatherv",
        ALGORITHMS(&board_gather, &linear_gather),
        PREFERENCES(ON_BOARD(&board_gather),
                    OTHERWISE(&linear_gather)), gather_linear},
    [COLL_SCATTER] = {"scatter",
        ALGORITHMS(&board_scatter, &binomial_scatter, &linear_scatter),
        PREFERENCES(ON_BOARD(&board_scatter),
                    {ANY_CORES, SOME_RANKS, ANY_BYTES, &linear_scatter},
                    {OWN_CORES, ANY_RANKS, 256, &binomial_scatter},
                    OTHERWISE(&linear_scatter)),
        scatter_linear},
    [COLL_SCATTERV] = {"scatterv",
        ALGORITHMS(&board_scatter, &linear_scatter),
        PREFERENCES(ON_BOARD(&board_scatter),
                    OTHERWISE(&linear_scatter)), scatter_linear},
    [COLL_ALLGATHER] = {"allgather",
        ALGORITHMS(&board_exchange, &bruck_allgather, &direct_exchange, &flat_allgather,
                   &ring_allgather),
        PREFERENCES(ON_BOARD(&board_exchange),
                    {ANY_CORES, FEW_RANKS, ANY_BYTES, &direct_exchange},
                    {SHARED_CORES, ANY_RANKS, 256, &flat_allgather},
                    {ANY_CORES, ANY_RANKS, 4 * KIB, &bruck_allgather},
                    {ANY_CORES, SOME_RANKS, ANY_BYTES, &direct_exchange},
                    OTHERWISE(&ring_allgather)),
        exchange_direct},
    [COLL_ALLGATHERV] = {"allgatherv",
        ALGORITHMS(&board_exchange, &bruck_allgather, &direct_exchange, &flat_allgather,
                   &ring_allgather),
        PREFERENCES(ON_BOARD(&board_exchange),
                    {ANY_CORES, FEW_RANKS, ANY_BYTES, &direct_exchange},
                    {SHARED_CORES, ANY_RANKS, 256, &flat_allgather},
                    {ANY_CORES, ANY_RANKS, 4 * KIB, &bruck_allgather},
                    {ANY_CORES, SOME_RANKS, ANY_BYTES, &direct_exchange},
                    OTHERWISE(&ring_allgather)),
        exchange_direct},
    [COLL_ALLTOALL] = {"alltoall",
        ALGORITHMS(&board_exchange, &bruck_alltoall, &direct_exchange, &pairwise_alltoall),
        PREFERENCES(ON_BOARD(&board_exchange),
                    {ANY_CORES, SOME_RANKS, 256 * KIB, &direct_exchange},
                    {ANY_CORES, ANY_RANKS, 256, &bruck_alltoall},
                    {ANY_CORES, ANY_RANKS, 16 * KIB, &direct_exchange},
                    OTHERWISE(&pairwise_alltoall)),
        exchange_direct},
    [COLL_ALLTOALLV] = {"alltoallv",
        ALGORITHMS(&board_exchange, &direct_exchange, &pairwise_alltoall),
        PREFERENCES(ON_BOARD(&board_exchange),
                    OTHERWISE(&direct_exchange)),
        exchange_direct},
    [COLL_NEIGHBOR] = {"neighbor",
        ALGORITHMS(&direct_neighbor), PREFERENCES(OTHERWISE(&direct_neighbor)), NULL},
    [COLL_REDUCE] = {"reduce",
        ALGORITHMS(&board_reduce, &board_split_reduce, &binomial_reduce, &linear_reduce,
                   &split_reduce),
        PREFERENCES({ANY_CORES, 2, ANY_BYTES, &board_reduce},
                    {SHARED_CORES, COLL_BOARD_MAX_RANKS, ANY_BYTES, &board_reduce},
                    {OWN_CORES, SOME_RANKS, 4 * KIB, &board_reduce},
                    {OWN_CORES, ANY_RANKS, 4 * KIB, &binomial_reduce},
                    ON_BOARD(&board_split_reduce),
                    {ANY_CORES, 2, ANY_BYTES, &linear_reduce},
                    {SHARED_CORES, ANY_RANKS, 16 * KIB, &linear_reduce},
                    {SHARED_CORES, ANY_RANKS, ANY_BYTES, &binomial_reduce},
                    {OWN_CORES, ANY_RANKS, 256 * KIB, &binomial_reduce},
                    OTHERWISE(&split_reduce)),
        reduce_linear},
    [COLL_ALLREDUCE] = {"allreduce",
        ALGORITHMS(&board_allreduce, &board_split_allreduce, &doubling_allreduce, &flat_allreduce,
                   &split_allreduce, &tree_allreduce),
        PREFERENCES({ANY_CORES, 2, MIB, &board_allreduce},
                    {ANY_CORES, SOME_RANKS, 2 * KIB, &board_allreduce},
                    {SHARED_CORES, COLL_BOARD_MAX_RANKS, 512, &board_allreduce},
                    {OWN_CORES, COLL_BOARD_MAX_RANKS, 2 * KIB, &doubling_allreduce},
                    ON_BOARD(&board_split_allreduce),
                    {ANY_CORES, 2, ANY_BYTES, &doubling_allreduce},
                    {SHARED_CORES, ANY_RANKS, 16 * KIB, &flat_allreduce},
                    {OWN_CORES, SOME_RANKS, 16 * KIB, &doubling_allreduce},
                    {ANY_CORES, SOME_RANKS, ANY_BYTES, &split_allreduce},
                    {ANY_CORES, ANY_RANKS, 4 * MIB, &tree_allreduce},
                    OTHERWISE(&split_allreduce)),
        allreduce_inter},
    [COLL_REDUCE_SCATTER_BLOCK] = {"reduce_scatter_block",
        ALGORITHMS(&board_reduce_scatter, &direct_reduce_scatter, &tree_reduce_scatter),
        PREFERENCES(ON_BOARD(&board_reduce_scatter),
                    {ANY_CORES, FEW_RANKS, ANY_BYTES, &direct_reduce_scatter},
                    {ANY_CORES, ANY_RANKS, KIB, &tree_reduce_scatter},
                    OTHERWISE(&direct_reduce_scatter)),
        reduce_scatter_inter},
    [COLL_REDUCE_SCATTER] = {"reduce_scatter",
        ALGORITHMS(&board_reduce_scatter, &direct_reduce_scatter, &tree_reduce_scatter),
        PREFERENCES(ON_BOARD(&board_reduce_scatter),
                    {ANY_CORES, FEW_RANKS, ANY_BYTES, &direct_reduce_scatter},
                    {ANY_CORES, ANY_RANKS, KIB, &tree_reduce_scatter},
                    OTHERWISE(&direct_reduce_scatter)),
        reduce_scatter_inter},
    [COLL_SCAN] = {"scan",
        ALGORITHMS(&board_allreduce, &doubling_scan),
        PREFERENCES({ANY_CORES, 2, ANY_BYTES, &board_allreduce},
                    {ANY_CORES, SOME_RANKS, 2 * KIB, &board_allreduce},
                    OTHERWISE(&doubling_scan)), NULL},
    [COLL_EXSCAN] = {"exscan",
        ALGORITHMS(&board_allreduce, &doubling_scan),
        PREFERENCES({ANY_CORES, 2, ANY_BYTES, &board_allreduce},
                    {ANY_CORES, SOME_RANKS, 2 * KIB, &board_allreduce},
                    OTHERWISE(&doubling_scan)), NULL},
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
