/* One rank's view of one collective operation. */
#pragma once

#include "dtype/dtype.h"

enum coll_kind {
    COLL_BARRIER,
    COLL_BCAST,
    COLL_GATHER,
    COLL_GATHERV,
    COLL_SCATTER,
    COLL_SCATTERV,
    COLL_ALLGATHER,
    COLL_ALLGATHERV,
    COLL_ALLTOALL,
    COLL_ALLTOALLV, /* the w form too */
    COLL_NEIGHBOR,  /* all five */
    COLL_REDUCE,    /* from here on, reductions */
    COLL_ALLREDUCE,
    COLL_REDUCE_SCATTER_BLOCK,
    COLL_REDUCE_SCATTER,
    COLL_SCAN,
    COLL_EXSCAN,
    COLL_KIND_COUNT,
};

/* A buffer for each peer. With no list and no stride, that is `first` for all of them. */
struct blocks {
    struct buffer first;
    int64_t stride; /* in bytes */
    const struct buffer *list;
};

struct neighbor_list {
    const int *ranks; /* a negative one is no process */
    int count;
};

struct neighborhood {
    struct neighbor_list sources, destinations;
    bool is_grid; /* both lists hold the lower and the upper neighbour of each dimension in turn */
};

/* On an intercommunicator, these stand for the root in the root's own group. */
enum { COLL_ROOT_IS_ME = -1, COLL_ROOT_IS_OTHER = -2 };

struct coll_args {
    enum coll_kind kind;
    int rank, size;
    int remote_size; /* 0 in an intracommunicator */
    int root;
    /* `send` and `receive` are both filled in even so, and then they overlap. */
    bool in_place;
    /* What the algorithm is picked by, so every rank must come to the same number: the size of a
     * block, or of an average one, or 0 where only some ranks know. */
    int64_t bytes;
    struct blocks send, receive; /* a side that is not significant on this rank is empty */
    const struct neighborhood *neighborhood;
};

static inline bool coll_is_reduction(enum coll_kind kind)
{
    return kind >= COLL_REDUCE;
}

/* Whether some ranks need nothing from some others, in a collective whose blocks all ranks know. */
static inline bool coll_goes_one_way(enum coll_kind kind)
{
    return kind == COLL_BCAST || kind == COLL_GATHER || kind == COLL_SCATTER ||
           kind == COLL_REDUCE || kind == COLL_SCAN || kind == COLL_EXSCAN;
}

/* Whether each rank knows only its own blocks, and has no dealings with some others. */
static inline bool coll_may_be_sparse(enum coll_kind kind)
{
    return kind == COLL_GATHERV || kind == COLL_SCATTERV || kind == COLL_ALLTOALLV ||
           kind == COLL_NEIGHBOR;
}

static inline bool coll_is_root(const struct coll_args *args)
{
    return args->root == (args->remote_size ? COLL_ROOT_IS_ME : args->rank);
}

/* The number of ranks that data comes from or goes to. */
static inline int coll_partner_count(const struct coll_args *args)
{
    return args->remote_size ? args->remote_size : args->size;
}

/* A schedule numbers the remote group's ranks after those of the local group. */
static inline int coll_partner(const struct coll_args *args, int rank)
{
    return args->remote_size ? args->size + rank : rank;
}

/* The sum is in integers because `base` may be MPI_BOTTOM. */
static inline struct buffer buffer_shifted(struct buffer buffer, int64_t bytes)
{
    buffer.base = (void *)((uintptr_t)buffer.base + (uintptr_t)bytes);
    return buffer;
}

static inline struct blocks blocks_single(struct buffer buffer)
{
    return (struct blocks){.first = buffer};
}

static inline struct blocks blocks_in_a_row(struct buffer first)
{
    return (struct blocks){.first = first, .stride = first.count * first.type->extent};
}

static inline struct buffer block_at(const struct blocks *blocks, int index)
{
    return blocks->list ? blocks->list[index]
                        : buffer_shifted(blocks->first, index * blocks->stride);
}

/* Of the first `count` blocks together. */
static inline int64_t blocks_bytes(const struct blocks *blocks, int count)
{
    int64_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += buffer_bytes(block_at(blocks, i));
    return bytes;
}
