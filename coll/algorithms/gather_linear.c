/* Linear gather: 1 round, in which the root receives (P - 1) n bytes.
 * Wins for few ranks, for ranks that share cores, and for long blocks. */
#include "coll/algorithms.h"

void gather_linear(struct schedule *schedule, const struct coll_args *args)
{
    if (!coll_is_root(args)) {
        if (coll_block_travels(args, args->send.first))
            schedule_send(schedule, args->send.first, coll_partner(args, args->root));
        return;
    }
    for (int rank = 0; rank < coll_partner_count(args); rank++) {
        if (coll_partner(args, rank) == args->rank)
            schedule_copy(schedule, block_at(&args->receive, rank), args->send.first);
        else if (coll_block_travels(args, block_at(&args->receive, rank)))
            schedule_receive(schedule, block_at(&args->receive, rank), coll_partner(args, rank));
    }
}
