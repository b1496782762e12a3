/* Flat barrier: all report to rank 0, which answers. 2 rounds and 2 (P - 1) messages.
 * Wins when ranks share cores, because each round then costs a turn of the scheduler. */
#include "coll/algorithms.h"

void barrier_flat(struct schedule *schedule, const struct coll_args *args)
{
    struct blocks nothing = blocks_single(buffer_of_bytes(NULL, 0));
    struct coll_args stage = coll_stage(args, nothing, nothing);
    gather_linear(schedule, &stage);
    schedule_wait(schedule);
    scatter_linear(schedule, &stage);
}
