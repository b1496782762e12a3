/* Flat allgather, which is a barrier if blocks are empty: rank 0 gathers and sends the whole to
 * all. 2 rounds, 2 (P - 1) messages, and (P - 1) P n bytes. Wins for short blocks on shared cores.
 */
#include "coll/algorithms.h"

void allgather_flat(struct schedule *schedule, const struct coll_args *args)
{
    struct coll_args stage = coll_stage(args, args->send, args->receive);
    gather_linear(schedule, &stage);
    schedule_wait(schedule);

    if (!args->receive.list) {
        stage.send = stage.receive = blocks_single(coll_joined(&args->receive, args->size));
        scatter_linear(schedule, &stage);
        return;
    }
    /* Irregular blocks may have gaps between them, so they travel packed. */
    struct buffer packed =
        schedule_packed_scratch(schedule, blocks_bytes(&args->receive, args->size));
    stage.send = stage.receive = blocks_single(packed);
    if (args->rank != 0) {
        scatter_linear(schedule, &stage);
        schedule_wait(schedule);
    }
    for (int rank = 0; rank < args->size; rank++) {
        struct buffer block = block_at(&args->receive, rank);
        packed.count = buffer_bytes(block);
        if (args->rank == 0)
            schedule_copy(schedule, packed, block);
        else
            schedule_copy(schedule, block, packed);
        packed = buffer_shifted(packed, packed.count);
    }
    if (args->rank == 0)
        scatter_linear(schedule, &stage);
}
