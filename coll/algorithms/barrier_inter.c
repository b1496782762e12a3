/* Barrier between two groups: all report to their rank 0, which tells the other group's and then
 * answers. 3 rounds and two messages for each rank. Nobody leaves before both groups are in. */
#include "coll/algorithms.h"

void barrier_inter(struct schedule *schedule, const struct coll_args *args)
{
    struct blocks nothing = blocks_single(buffer_of_bytes(NULL, 0));
    struct coll_args stage = coll_stage(args, nothing, nothing);
    gather_linear(schedule, &stage);
    schedule_wait(schedule);
    if (args->rank == 0) {
        schedule_send(schedule, nothing.first, coll_partner(args, 0));
        schedule_receive(schedule, nothing.first, coll_partner(args, 0));
        schedule_wait(schedule);
    }
    scatter_linear(schedule, &stage);
}
