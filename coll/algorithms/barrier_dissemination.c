/* Dissemination barrier: ceil(log2 P) rounds of one empty message from each rank.
 * Wins when every rank has a core. */
#include "coll/algorithms.h"

void barrier_dissemination(struct schedule *schedule, const struct coll_args *args)
{
    struct buffer nothing = buffer_of_bytes(NULL, 0);
    for (int distance = 1; distance < args->size; distance *= 2) {
        schedule_send(schedule, nothing, (args->rank + distance) % args->size);
        schedule_receive(schedule, nothing, (args->rank - distance + args->size) % args->size);
        schedule_wait(schedule);
    }
}
