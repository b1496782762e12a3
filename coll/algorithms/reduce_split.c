/* Split reduction: each rank reduces one slice, and the root gathers them. 2 rounds, and a rank
 * sends n bytes in P messages. Wins for long buffers when every rank has a core. */
#include "coll/algorithms.h"

#include <stdlib.h>

void reduce_split(struct schedule *schedule, const struct coll_args *args)
{
    struct buffer *inputs = coll_slices(args->send.first, args->size);
    struct buffer *results =
        coll_is_root(args) ? coll_slices(args->receive.first, args->size) : NULL;
    struct blocks mine = blocks_single(results ? results[args->rank]
                                               : schedule_scratch(schedule, inputs[args->rank]));

    struct coll_args stage = coll_stage(args, (struct blocks){.list = inputs}, mine);
    reduce_scatter_direct(schedule, &stage);
    schedule_pipe(schedule);
    schedule_round(schedule, 1);
    stage = coll_stage(args, mine, (struct blocks){.list = results});
    stage.root = args->root;
    gather_linear(schedule, &stage);
    free(inputs);
    free(results);
}
