/* Direct allreduce, scan and exclusive scan: 1 round, in which a rank gives its n bytes to all that
 * need them, and combines up to P n bytes. Wins on a board, for short buffers or two ranks. */
#include "coll/algorithms.h"
#include "coll/order.h"

void allreduce_direct(struct schedule *schedule, const struct coll_args *args)
{
    bool is_scan = args->kind != COLL_ALLREDUCE;
    struct coll_args operands = *args;
    if (is_scan)
        operands.size = args->rank + (args->kind == COLL_SCAN);

    struct buffer input = args->send.first;
    if (args->in_place && operands.size > 0)
        input = schedule_snapshot(schedule, input);
    for (int rank = is_scan ? args->rank + 1 : 0; rank < args->size; rank++)
        if (rank != args->rank)
            schedule_send(schedule, input, rank);
    if (operands.size > 0)
        order_fold(schedule, &operands, args->receive.first, args->send.first);
}
