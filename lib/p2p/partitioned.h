/* What both ends of a partitioned operation have in common.
 *
 * The sender's init call sends a plan, which pairs it with a receiver in the order of their init
 * calls. Each send partition is then one message, in a context of its own with its index as tag. */
#pragma once

#include "lib/datatype/datatype.h"
#include "lib/p2p/transfer.h"

struct partition_plan {
    uint64_t context;
    int64_t partitions, partition_bytes;
};

struct partitioned {
    struct request request;
    struct buffer first; /* partition */
    int partitions;
    int peer_rank, tag;
    struct partition_plan plan;
    struct transfer handshake; /* the receive of the plan */
    struct transfer *parts;    /* one for each of the sender's partitions */
    int64_t unfinished_parts;
};

/* Checks the arguments of an init call. */
int partitioned_check(const void *buf, int partitions, int64_t count,
                      const struct datatype *datatype);
int partitioned_check_index(const struct partitioned *operation, int partition);

/* Zeroed memory of `bytes` that starts with an initialised operation. */
void *partitioned_create(size_t bytes, const struct request_class *class, struct comm *comm,
                         struct buffer first, int partitions);
int partitioned_destroy(struct request *request);

/* The part of `first`'s array that starts `index` such parts on. */
static inline struct buffer partition_at(struct buffer first, int64_t index)
{
    first.base =
        (void *)((uintptr_t)first.base + (uintptr_t)(index * first.count * first.type->extent));
    return first;
}

static inline void partitioned_part_done(struct partitioned *operation)
{
    if (--operation->unfinished_parts == 0)
        request_complete(&operation->request);
}
