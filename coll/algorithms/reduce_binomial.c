/* Binomial-tree reduction: at most ceil(log2 P) rounds, each moving n bytes to a rank. Runs of
 * ranks pair up as the fixed order has them, and the result of a run stays with the root if that
 * is in it, or else with its first rank. Wins for short buffers when every rank has a core. */
#include "coll/algorithms.h"

static int holder_of(const struct coll_args *args, int first, int length)
{
    return args->root >= first && args->root < first + length ? args->root : first;
}

void reduce_binomial(struct schedule *schedule, const struct coll_args *args)
{
    struct buffer partial = args->send.first;
    struct buffer target = coll_is_root(args) ? args->receive.first : (struct buffer){0};
    for (int length = 1; length < args->size; length *= 2) {
        int my_run = args->rank & -length, other_run = my_run ^ length;
        if (other_run >= args->size)
            continue;
        int holder = holder_of(args, my_run & other_run, 2 * length);
        if (holder != args->rank) {
            schedule_send(schedule, partial, holder);
            return;
        }
        if (!target.type)
            target = schedule_scratch(schedule, partial);
        schedule_receive_reduce(schedule, target, partial, holder_of(args, other_run, length),
                                other_run < my_run);
        partial = target;
    }
    schedule_copy(schedule, args->receive.first, partial);
}
