/* Ring allgather: P - 1 rounds, in each of which a rank passes n bytes to its successor.
 * Wins for long blocks when there are many ranks and each has a core. */
#include "coll/algorithms.h"

void allgather_ring(struct schedule *schedule, const struct coll_args *args)
{
    int size = args->size;
    int next = (args->rank + 1) % size, previous = (args->rank + size - 1) % size;
    schedule_copy(schedule, block_at(&args->receive, args->rank), args->send.first);
    for (int round = 0; round < size - 1; round++) {
        schedule_send(schedule, block_at(&args->receive, (args->rank - round + size) % size), next);
        schedule_receive(schedule, block_at(&args->receive, (previous - round + size) % size),
                         previous);
        schedule_wait_receives(schedule);
    }
}
