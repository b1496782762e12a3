/* Linear reduction: 1 round, in which the root receives and combines (P - 1) n bytes.
 * Wins for few ranks, and for ranks that share cores. */
#include "coll/algorithms.h"
#include "coll/order.h"

void reduce_linear(struct schedule *schedule, const struct coll_args *args)
{
    if (coll_is_root(args))
        order_fold(schedule, args, args->receive.first, args->send.first);
    else
        schedule_send(schedule, args->send.first, coll_partner(args, args->root));
}
