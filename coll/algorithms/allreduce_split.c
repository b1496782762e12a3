/* Split allreduce: each rank reduces one slice and sends it to everyone. 2 rounds, and a rank
 * sends 2 n bytes in 2 (P - 1) messages. Wins for long buffers. */
#include "coll/algorithms.h"

#include <stdlib.h>

void allreduce_split(struct schedule *schedule, const struct coll_args *args)
{
    struct buffer *inputs = coll_slices(args->send.first, args->size);
    struct buffer *results = coll_slices(args->receive.first, args->size);
    struct blocks mine = blocks_single(results[args->rank]);

    struct coll_args stage = coll_stage(args, (struct blocks){.list = inputs}, mine);
    reduce_scatter_direct(schedule, &stage);
    schedule_pipe(schedule);
    schedule_round(schedule, 1);
    stage = coll_stage(args, mine, (struct blocks){.list = results});
    exchange_direct(schedule, &stage);
    free(inputs);
    free(results);
}
