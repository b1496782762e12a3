/* Reduce-scatter between two groups: rank 0 of each reduces the other group's buffers and scatters
 * the result in its own. 2 rounds, and each rank sends P n bytes in the first. */
#include "coll/algorithms.h"
#include "coll/order.h"

void reduce_scatter_inter(struct schedule *schedule, const struct coll_args *args)
{
    struct buffer input = coll_joined(&args->send, args->size), result = {0};
    schedule_send(schedule, input, coll_partner(args, 0));
    if (args->rank == 0) {
        result = schedule_scratch(schedule, input);
        order_fold(schedule, args, result, input);
    }
    coll_scatter_result(schedule, args, result);
}
