/* Recursive-doubling scan and exclusive scan: ceil(log2 P) rounds of n bytes from each rank.
 * Neighbouring runs of ranks swap their totals, and the upper adds the lower's to its prefixes.
 * A rank's prefix then has the bits of a reduction over just those ranks. */
#include "coll/algorithms.h"

void scan_doubling(struct schedule *schedule, const struct coll_args *args)
{
    struct buffer prefix = args->receive.first;
    struct buffer total = schedule_scratch(schedule, args->send.first);
    struct buffer other = schedule_scratch(schedule, args->send.first);
    bool has_prefix = args->kind == COLL_SCAN;
    schedule_copy(schedule, total, args->send.first);
    if (has_prefix)
        schedule_copy(schedule, prefix, args->send.first);

    for (int length = 1; length < args->size; length *= 2) {
        int partner = args->rank ^ length;
        if (partner >= args->size)
            continue;
        /* The total of the last run is of no use to anyone. */
        bool needs_total = (args->rank | (2 * length - 1)) < args->size - 1;
        bool is_upper = partner < args->rank;
        if (!is_upper || needs_total)
            schedule_send(schedule, total, partner);
        if (is_upper || needs_total)
            schedule_receive(schedule, other, partner);
        schedule_wait(schedule);

        if (is_upper && has_prefix)
            schedule_reduce(schedule, prefix, other, prefix);
        else if (is_upper)
            schedule_copy(schedule, prefix, other);
        has_prefix |= is_upper;
        if (needs_total)
            schedule_reduce(schedule, total, is_upper ? other : total, is_upper ? total : other);
    }
}
