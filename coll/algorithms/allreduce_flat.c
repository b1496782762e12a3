/* Flat allreduce: rank 0 reduces and answers. 2 rounds and 2 (P - 1) messages of n bytes.
 * Wins for short buffers when ranks share cores. */
#include "coll/algorithms.h"

void allreduce_flat(struct schedule *schedule, const struct coll_args *args)
{
    struct coll_args stage = coll_stage(args, args->send, args->receive);
    reduce_linear(schedule, &stage);
    schedule_wait(schedule);
    stage.send = args->receive;
    scatter_linear(schedule, &stage);
}
