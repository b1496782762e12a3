/* Makes every rank's arguments and schedule for one collective, and knows the right result. */
#pragma once

#include "coll/choice/catalog.h"
#include "simulator.h"
#include "test/unit/unit.h"

#include <limits.h>
#include <malloc.h>

/* Such builds try a sample of the cases, which do not depend on the compiler or the CPU. A cross
 * compiler has no real Check. */
#if defined(__SANITIZE_ADDRESS__) || !defined(__OPTIMIZE__) || !defined(CHECK_MAJOR_VERSION)
enum { IS_SLOW_BUILD = true };
#else
enum { IS_SLOW_BUILD = false };
#endif

struct trial {
    enum coll_kind kind;
    const struct algorithm *algorithm;
    int size;
    int split; /* ranks from here on are a second group; `size` if there is none */
    int root;  /* in the first group */
    int count; /* of words in a block */
    const uint16_t *domains;
    bool in_place, has_data, has_empty_blocks;
    bool reduces_into_right;
    bool is_on_board, takes_pieces;
};

/* One rank's memory, of which in-place arguments use one side. */
struct participant {
    struct blocks send, receive;
    int neighbors[2];
    struct neighborhood ring;
    struct coll_args args;
};

#define KIND(name) (1U << COLL_##name)
enum {
    SCATTERS = KIND(SCATTER) | KIND(SCATTERV),
    GATHERS = KIND(GATHER) | KIND(GATHERV),
    ALLGATHERS = KIND(ALLGATHER) | KIND(ALLGATHERV),
    ALLTOALLS = KIND(ALLTOALL) | KIND(ALLTOALLV),
    REDUCE_SCATTERS = KIND(REDUCE_SCATTER) | KIND(REDUCE_SCATTER_BLOCK),
    SCANS = KIND(SCAN) | KIND(EXSCAN),
    FROM_ROOT = KIND(BCAST) | SCATTERS,
    TO_ROOT = KIND(REDUCE) | GATHERS,
    IRREGULAR =
        KIND(GATHERV) | KIND(SCATTERV) | KIND(ALLGATHERV) | KIND(ALLTOALLV) | KIND(REDUCE_SCATTER),
    SENDS_MANY = SCATTERS | ALLTOALLS | REDUCE_SCATTERS | KIND(NEIGHBOR),
    RECEIVES_MANY = GATHERS | ALLGATHERS | ALLTOALLS | KIND(NEIGHBOR),
};

/* Otherwise half of the time goes on faulting in the pages that the last trial gave back. */
__attribute__((constructor)) static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_MMAP_THRESHOLD, 32 * MIB);
#endif
}

static struct dtype word = {.size = 8, .extent = 8, .true_extent = 8, .dense = true};

static inline bool is_among(const struct trial *trial, unsigned kinds)
{
    return kinds >> trial->kind & 1;
}

struct ranks {
    int first, count;
};

static inline struct ranks group_of(const struct trial *trial, int rank)
{
    return rank < trial->split ? (struct ranks){0, trial->split}
                               : (struct ranks){trial->split, trial->size - trial->split};
}

static inline struct ranks partners_of(const struct trial *trial, int rank)
{
    return group_of(trial, trial->split == trial->size || rank >= trial->split ? 0 : trial->split);
}

/* Those that a rank has a block each for. */
static inline struct ranks owners_of_blocks(const struct trial *trial, int rank)
{
    if (trial->kind == COLL_NEIGHBOR)
        return (struct ranks){0, 2};
    return is_among(trial, REDUCE_SCATTERS) ? group_of(trial, rank) : partners_of(trial, rank);
}

static inline int block_count(const struct trial *trial, int from, int to)
{
    if (is_among(trial, REDUCE_SCATTERS) && trial->split < trial->size)
        return trial->count * partners_of(trial, to).count; /* so both groups have equal totals */
    int sum = (is_among(trial, RECEIVES_MANY) ? from : 0) + (is_among(trial, SENDS_MANY) ? to : 0);
    bool is_empty = trial->has_empty_blocks && is_among(trial, IRREGULAR) && sum % 3 == 1;
    return is_empty || trial->kind == COLL_BARRIER ? 0 : trial->count;
}

static inline int count_of_side(const struct trial *trial, int rank, int other, bool sends)
{
    return sends ? block_count(trial, rank, other) : block_count(trial, other, rank);
}

static inline struct blocks make_blocks(const struct trial *trial, int rank, bool sends)
{
    bool has_many = is_among(trial, sends ? SENDS_MANY : RECEIVES_MANY);
    struct ranks owners = has_many ? owners_of_blocks(trial, rank) : (struct ranks){rank, 1};
    size_t words = 0;
    for (int i = 0; i < owners.count; i++)
        words += (size_t)count_of_side(trial, rank, owners.first + i, sends);
    uint64_t *data = allocate_zeroed(trial->has_data ? words + 1 : 1, sizeof *data);
    struct buffer first = {data, count_of_side(trial, rank, owners.first, sends), &word};
    if (!has_many)
        return blocks_single(first);
    if (!is_among(trial, IRREGULAR))
        return blocks_in_a_row(first);
    struct buffer *list = allocate((size_t)owners.count * sizeof *list);
    for (int i = 0, start = 0; i < owners.count; start += (int)list[i++].count)
        list[i] = buffer_slice(first, start, count_of_side(trial, rank, owners.first + i, sends));
    return (struct blocks){.first = first, .list = list};
}

static inline uint64_t input_of(int rank, int64_t index)
{
    return (uint64_t)(rank + 1) << 32 | (uint64_t)index;
}

/* Each word holds its rank and its place among all that the rank sends. */
static inline void fill_input(const struct trial *trial, int rank, const struct blocks *send)
{
    int count = is_among(trial, SENDS_MANY) ? owners_of_blocks(trial, rank).count : 1;
    struct buffer whole = coll_joined(send, count);
    for (int64_t i = 0; i < whole.count; i++)
        ((uint64_t *)whole.base)[i] = input_of(rank, i);
}

static inline void put_in_place(const struct trial *trial, struct coll_args *args)
{
    args->in_place = true;
    if (is_among(trial, SCATTERS))
        args->receive = blocks_single(block_at(&args->send, args->rank));
    else if (is_among(trial, GATHERS | ALLGATHERS))
        args->send = blocks_single(block_at(&args->receive, args->rank));
    else if (is_among(trial, REDUCE_SCATTERS))
        args->receive.first.base = args->send.first.base;
    else
        args->send = args->receive;
}

static inline void make_participant(const struct trial *trial, int rank, struct participant *self)
{
    struct ranks group = group_of(trial, rank);
    bool is_inter = trial->split < trial->size, is_rooted = is_among(trial, FROM_ROOT | TO_ROOT);
    *self = (struct participant){
        .send = make_blocks(trial, rank, true),
        .receive = make_blocks(trial, rank, false),
        .neighbors = {(rank + trial->size - 1) % trial->size, (rank + 1) % trial->size},
        .ring = {{self->neighbors, 2}, {self->neighbors, 2}, .is_grid = true},
    };
    self->args = (struct coll_args){
        .kind = trial->kind,
        .rank = rank - group.first,
        .size = group.count,
        .remote_size = trial->size - group.count,
        .root = is_rooted ? trial->root : 0,
        .bytes = trial->kind == COLL_BARRIER ? 0 : word.size * trial->count,
        .send = self->send,
        .receive = trial->kind == COLL_BCAST ? self->send : self->receive,
        .neighborhood = &self->ring,
    };
    if (is_inter && is_rooted && rank < trial->split)
        self->args.root = rank == trial->root ? COLL_ROOT_IS_ME : COLL_ROOT_IS_OTHER;
    if (trial->in_place && !is_inter && !is_among(trial, KIND(BCAST) | KIND(NEIGHBOR)) &&
        (!is_rooted || rank == trial->root))
        put_in_place(trial, &self->args);
    if (trial->has_data)
        fill_input(trial, rank, &self->args.send);
}

/* Opens the network with every rank's schedule in it. */
static inline struct participant *trial_open(const struct trial *trial, struct network *network)
{
    struct participant *participants = allocate((size_t)trial->size * sizeof *participants);
    *network = network_open(trial->size, trial->split);
    for (int rank = 0; rank < trial->size; rank++) {
        struct schedule *schedule = &network->nodes[rank].schedule;
        make_participant(trial, rank, &participants[rank]);
        schedule->reduces_into_right = trial->reduces_into_right;
        schedule->is_on_board = trial->is_on_board;
        schedule->takes_pieces = trial->takes_pieces;
        schedule->domains = trial->domains;
        catalog_build(schedule, &participants[rank].args, trial->algorithm);
    }
    return participants;
}

static inline void trial_close(struct participant *participants, struct network *network)
{
    for (struct participant *each = participants; each < participants + network->size; each++) {
        free(each->send.first.base);
        free((void *)each->send.list);
        free(each->receive.first.base);
        free((void *)each->receive.list);
    }
    free(participants);
    network_close(network);
}

static inline uint64_t serial_result(int first, int count, int64_t index)
{
    if (count == 1)
        return input_of(first, index);
    int left = 1;
    while (2 * left < count)
        left *= 2;
    return combine(serial_result(first, left, index),
                   serial_result(first + left, count - left, index));
}

/* Where the block for `to` starts among all that `from` sends. */
static inline int64_t start_of_block(const struct trial *trial, const struct participant *all,
                                     int from, int to)
{
    const struct blocks *sent = &all[is_among(trial, REDUCE_SCATTERS) ? to : from].send;
    struct buffer block = block_at(sent, to - group_of(trial, to).first);
    return (uint64_t *)block.base - (uint64_t *)sent->first.base;
}

static inline bool block_is_right(const struct trial *trial, const struct participant *all,
                                  int rank, int block)
{
    const struct participant *self = &all[rank];
    struct ranks operands = partners_of(trial, rank);
    if (is_among(trial, SCANS))
        operands.count = rank + (trial->kind == COLL_SCAN);
    else if (trial->kind == COLL_NEIGHBOR)
        operands = (struct ranks){self->neighbors[block], 1};
    else if (!coll_is_reduction(trial->kind))
        operands =
            (struct ranks){is_among(trial, FROM_ROOT) ? trial->root : operands.first + block, 1};

    struct buffer result = block_at(&self->args.receive, block);
    int64_t start = trial->kind == COLL_NEIGHBOR ? (block ^ 1) * trial->count
                                                 : start_of_block(trial, all, operands.first, rank);
    for (int64_t i = 0; i < result.count; i++)
        if (((uint64_t *)result.base)[i] !=
            serial_result(operands.first, operands.count, start + i))
            return false;
    return true;
}

static inline bool result_is_right(const struct trial *trial, const struct participant *all,
                                   int rank)
{
    const struct coll_args *args = &all[rank].args;
    if ((trial->kind == COLL_EXSCAN && rank == 0) ||
        (is_among(trial, TO_ROOT) && rank != trial->root) ||
        (is_among(trial, FROM_ROOT) && args->root < 0))
        return true;
    if (trial->kind == COLL_ALLREDUCE && args->rank > 0) /* which is quicker */
        return memcmp(args->receive.first.base, all[rank - 1].args.receive.first.base,
                      (size_t)args->bytes) == 0;
    int blocks = is_among(trial, RECEIVES_MANY) ? owners_of_blocks(trial, rank).count : 1;
    for (int block = 0; block < blocks; block++)
        if (!block_is_right(trial, all, rank, block))
            return false;
    return true;
}
