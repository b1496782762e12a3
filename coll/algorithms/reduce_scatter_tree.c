/* Reduce-scatter through rank 0: a binomial reduction of P n bytes and a linear scatter, in at
 * most ceil(log2 P) + 1 rounds and 2 (P - 1) messages. Wins for short blocks and many ranks. */
#include "coll/algorithms.h"

void reduce_scatter_tree(struct schedule *schedule, const struct coll_args *args)
{
    struct buffer input = coll_joined(&args->send, args->size), result = {0};
    if (args->rank == 0)
        result = schedule_scratch(schedule, input);
    struct coll_args stage = coll_stage(args, blocks_single(input), blocks_single(result));
    reduce_binomial(schedule, &stage);
    schedule_wait(schedule);
    coll_scatter_result(schedule, args, result);
}
