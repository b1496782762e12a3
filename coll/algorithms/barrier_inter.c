/* Barrier between two groups: all report to rank 0 of the other group, which answers its own.
 * 2 rounds and two messages for each rank. */
#include "coll/algorithms.h"

void barrier_inter(struct schedule *schedule, const struct coll_args *args)
{
    struct blocks nothing = blocks_single(buffer_of_bytes(NULL, 0));
    schedule_send(schedule, nothing.first, coll_partner(args, 0));
    for (int rank = 0; args->rank == 0 && rank < args->remote_size; rank++)
        schedule_receive(schedule, nothing.first, coll_partner(args, rank));
    schedule_wait(schedule);

    struct coll_args stage = coll_stage(args, nothing, nothing);
    scatter_linear(schedule, &stage);
}
