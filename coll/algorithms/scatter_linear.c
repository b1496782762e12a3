/* Linear scatter, which is a broadcast if all blocks are the same: 1 round, in which the root
 * sends (P - 1) n bytes. Wins for few ranks, for ranks that share cores, and for long blocks. */
#include "coll/algorithms.h"

void scatter_linear(struct schedule *schedule, const struct coll_args *args)
{
    if (!coll_is_root(args)) {
        if (coll_block_travels(args, args->receive.first))
            schedule_receive(schedule, args->receive.first, coll_partner(args, args->root));
        return;
    }
    /* The root's successors come first, since a root that moves usually moves to them. */
    int count = coll_partner_count(args);
    for (int turn = 1; turn <= count; turn++) {
        int rank = (args->rank + turn) % count;
        if (coll_partner(args, rank) == args->rank)
            schedule_copy(schedule, args->receive.first, block_at(&args->send, rank));
        else if (coll_block_travels(args, block_at(&args->send, rank)))
            schedule_send(schedule, block_at(&args->send, rank), coll_partner(args, rank));
    }
}
