/* Direct all-to-all, which is an allgather if all blocks to send are the same, and a barrier if
 * they are empty: 1 round, in which each rank sends P - 1 blocks. Wins on a board, and as messages
 * unless blocks are short and ranks are many. */
#include "coll/algorithms.h"

static bool overwrites_sends(const struct coll_args *args)
{
    return args->in_place && (args->kind == COLL_ALLTOALL || args->kind == COLL_ALLTOALLV);
}

static void send_blocks(struct schedule *schedule, const struct coll_args *args)
{
    int count = coll_partner_count(args);
    for (int turn = 1; turn <= count; turn++) {
        int rank = (args->rank + turn) % count;
        struct buffer block = block_at(&args->send, rank);
        if (coll_partner(args, rank) == args->rank || !coll_block_travels(args, block))
            continue;
        if (overwrites_sends(args))
            block = schedule_snapshot(schedule, block);
        schedule_send(schedule, block, coll_partner(args, rank));
    }
}

static void receive_blocks(struct schedule *schedule, const struct coll_args *args)
{
    for (int rank = 0; rank < coll_partner_count(args); rank++) {
        struct buffer block = block_at(&args->receive, rank);
        if (coll_partner(args, rank) != args->rank && coll_block_travels(args, block))
            schedule_receive(schedule, block, coll_partner(args, rank));
    }
}

void exchange_direct(struct schedule *schedule, const struct coll_args *args)
{
    /* A message that came before its receive would be copied once more. */
    bool receives_first = !schedule_publishes(schedule) && !overwrites_sends(args);
    if (receives_first)
        receive_blocks(schedule, args);
    send_blocks(schedule, args);
    if (!args->remote_size)
        schedule_copy(schedule, block_at(&args->receive, args->rank),
                      block_at(&args->send, args->rank));
    if (!receives_first)
        receive_blocks(schedule, args);
}
