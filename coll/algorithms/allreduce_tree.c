/* Allreduce up a binomial tree and down again: at most 2 ceil(log2 P) rounds and 2 (P - 1)
 * messages of n bytes. Wins when there are many ranks and buffers are too short to split. */
#include "coll/algorithms.h"

void allreduce_tree(struct schedule *schedule, const struct coll_args *args)
{
    struct coll_args stage = coll_stage(args, args->send, args->receive);
    reduce_binomial(schedule, &stage);
    schedule_wait(schedule);
    stage.send = args->receive;
    bcast_binomial(schedule, &stage);
}
