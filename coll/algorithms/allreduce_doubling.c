/* Recursive-doubling allreduce: ceil(log2 P) rounds, in each of which a rank receives n bytes.
 * Two neighbouring runs of ranks swap their results. If the upper run is cut short, its ranks
 * each serve several of the lower. Wins for short buffers when every rank has a core. */
#include "coll/algorithms.h"

static bool has_other_run(const struct coll_args *args, int length)
{
    return ((args->rank & -length) ^ length) < args->size;
}

static void swap_results(struct schedule *schedule, const struct coll_args *args, int length,
                         struct buffer target, struct buffer partial)
{
    int lower = args->rank & -(2 * length), upper = lower + length;
    int upper_length = (int)min64(length, args->size - upper);
    if (args->rank >= upper) {
        for (int rank = args->rank - length; rank < upper; rank += upper_length)
            schedule_send(schedule, partial, rank);
        schedule_receive_reduce(schedule, target, partial, args->rank - length, true);
    } else {
        if (args->rank - lower < upper_length)
            schedule_send(schedule, partial, args->rank + length);
        schedule_receive_reduce(schedule, target, partial,
                                upper + (args->rank - lower) % upper_length, false);
    }
    schedule_wait(schedule);
}

void allreduce_doubling(struct schedule *schedule, const struct coll_args *args)
{
    int rounds = 0;
    for (int length = 1; length < args->size; length *= 2)
        rounds += has_other_run(args, length);

    /* A buffer cannot be sent and overwritten at once, so two take turns, ending in the user's. */
    struct buffer partial = args->send.first;
    struct buffer turns[2] = {args->receive.first};
    if (rounds > 1 || args->in_place)
        turns[1] = schedule_scratch(schedule, partial);
    if (rounds == 0 || (args->in_place && rounds % 2 == 1)) {
        schedule_copy(schedule, turns[rounds % 2], partial);
        partial = turns[rounds % 2];
    }
    for (int length = 1; length < args->size; length *= 2) {
        if (!has_other_run(args, length))
            continue;
        struct buffer target = turns[--rounds % 2];
        swap_results(schedule, args, length, target, partial);
        partial = target;
    }
}
