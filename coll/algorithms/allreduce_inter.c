/* Allreduce between two groups: rank 0 of each reduces the other group's buffers and answers its
 * own. 2 rounds and two messages of n bytes for each rank. */
#include "coll/algorithms.h"
#include "coll/order.h"

void allreduce_inter(struct schedule *schedule, const struct coll_args *args)
{
    schedule_send(schedule, args->send.first, coll_partner(args, 0));
    if (args->rank == 0)
        order_fold(schedule, args, args->receive.first, args->send.first);
    struct coll_args stage = coll_stage(args, args->receive, args->receive);
    scatter_linear(schedule, &stage);
}
