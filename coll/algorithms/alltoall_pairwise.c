/* Pairwise all-to-all: at most P rounds, in each of which two ranks swap n bytes.
 * Wins for long blocks when there are many ranks, and in place needs scratch for one block. */
#include "coll/algorithms.h"

static int64_t longest_block(const struct coll_args *args)
{
    int64_t bytes = 0;
    for (int rank = 0; rank < args->size; rank++)
        bytes = max64(bytes, buffer_bytes(block_at(&args->send, rank)));
    return bytes;
}

void alltoall_pairwise(struct schedule *schedule, const struct coll_args *args)
{
    struct buffer packed = {0};
    if (args->in_place)
        packed = schedule_packed_scratch(schedule, longest_block(args));

    for (int round = 0; round < args->size; round++) {
        int partner = (round - args->rank + args->size) % args->size;
        struct buffer outgoing = block_at(&args->send, partner);
        struct buffer incoming = block_at(&args->receive, partner);
        if (partner == args->rank) {
            schedule_copy(schedule, incoming, outgoing);
            continue;
        }
        if (args->in_place) {
            packed.count = buffer_bytes(outgoing);
            schedule_copy(schedule, packed, outgoing);
            outgoing = packed;
        }
        schedule_receive(schedule, incoming, partner);
        schedule_send(schedule, outgoing, partner);
        schedule_wait(schedule);
    }
}
