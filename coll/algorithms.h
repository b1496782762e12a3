/* The algorithms. Each appends one rank's steps to a schedule, and its file in algorithms/ says
 * when it wins and what it costs, for P ranks and blocks of n bytes. */
#pragma once

#include "coll/schedule.h"

typedef void coll_builder(struct schedule *schedule, const struct coll_args *args);

/* For intracommunicators. */
coll_builder barrier_dissemination, bcast_binomial, gather_binomial, scatter_binomial;
coll_builder allgather_bruck, allgather_flat, allgather_ring;
coll_builder alltoall_bruck, alltoall_pairwise, neighbor_direct;
coll_builder reduce_binomial, reduce_split;
coll_builder allreduce_direct, allreduce_doubling, allreduce_flat, allreduce_ring, allreduce_split,
    allreduce_tree;
coll_builder reduce_scatter_direct, reduce_scatter_tree, scan_doubling;
coll_builder allgather_two_level, bcast_two_level, reduce_two_level;

/* For both kinds of communicator. */
coll_builder gather_linear, scatter_linear, exchange_direct, reduce_linear;

/* For intercommunicators. */
coll_builder barrier_inter, allreduce_inter, reduce_scatter_inter;

/* The arguments of a stage of a larger algorithm, within the local group and rooted at rank 0. */
static inline struct coll_args coll_stage(const struct coll_args *args, struct blocks send,
                                          struct blocks receive)
{
    return (struct coll_args){
        .kind = args->kind,
        .rank = args->rank,
        .size = args->size,
        .send = send,
        .receive = receive,
    };
}

/* Irregular collectives are often sparse, and their empty blocks need no message. */
static inline bool coll_block_travels(const struct coll_args *args, struct buffer block)
{
    return !coll_may_be_sparse(args->kind) || buffer_bytes(block) > 0;
}

/* Cuts a buffer into `count` nearly equal slices. The caller frees the array. */
struct buffer *coll_slices(struct buffer whole, int count);

/* The buffer that `count` consecutive blocks make together. */
struct buffer coll_joined(const struct blocks *blocks, int count);

/* Scatters rank 0's `whole` in blocks like those of `args->send`. */
void coll_scatter_result(struct schedule *schedule, const struct coll_args *args,
                         struct buffer whole);
