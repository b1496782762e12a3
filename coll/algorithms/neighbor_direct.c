/* Neighbourhood exchange: 1 round, with one message along each edge. */
#include "coll/algorithms.h"

void neighbor_direct(struct schedule *schedule, const struct coll_args *args)
{
    const struct neighborhood *neighborhood = args->neighborhood;
    for (int turn = 0; turn < neighborhood->sources.count; turn++) {
        /* What goes down arrives from above. That matters where a periodic dimension is so short
         * that one rank is both neighbours, because its messages match in order. */
        int i = neighborhood->is_grid ? turn ^ 1 : turn;
        if (neighborhood->sources.ranks[i] >= 0)
            schedule_receive(schedule, block_at(&args->receive, i), neighborhood->sources.ranks[i]);
    }
    for (int i = 0; i < neighborhood->destinations.count; i++)
        if (neighborhood->destinations.ranks[i] >= 0)
            schedule_send(schedule, block_at(&args->send, i), neighborhood->destinations.ranks[i]);
}
