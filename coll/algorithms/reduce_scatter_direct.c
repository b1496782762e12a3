/* Direct reduce-scatter: 1 round, in which each rank sends P - 1 blocks and combines as many.
 * Wins unless blocks are short and ranks are many. */
#include "coll/algorithms.h"
#include "coll/order.h"

void reduce_scatter_direct(struct schedule *schedule, const struct coll_args *args)
{
    for (int turn = 1; turn < args->size; turn++) {
        int rank = (args->rank + turn) % args->size;
        schedule_send(schedule, block_at(&args->send, rank), rank);
    }
    struct buffer mine = block_at(&args->send, args->rank);
    if (!args->in_place || mine.base == args->receive.first.base) {
        order_fold(schedule, args, args->receive.first, mine);
        return;
    }
    /* The result goes where blocks are still being sent from, so it must wait. */
    struct buffer result = schedule_scratch(schedule, mine);
    order_fold(schedule, args, result, mine);
    schedule_wait(schedule);
    schedule_copy(schedule, args->receive.first, result);
}
