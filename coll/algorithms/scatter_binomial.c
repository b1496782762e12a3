/* Binomial-tree scatter: at most ceil(log2 P) rounds, and as many messages leave the root, with
 * (P - 1) n bytes in all. Wins for short blocks when there are many ranks and each has a core. */
#include "coll/algorithms.h"
#include "coll/tree.h"

void scatter_binomial(struct schedule *schedule, const struct coll_args *args)
{
    struct tree tree = binomial_tree(args);
    int64_t bytes = args->bytes;
    struct buffer packed = schedule_packed_scratch(schedule, tree_span(&tree) * bytes);
    if (tree_is_root(&tree)) {
        for (int place = 0; place < args->size; place++)
            schedule_copy(schedule, buffer_slice(packed, place * bytes, bytes),
                          block_at(&args->send, tree_rank(&tree, place)));
    } else {
        schedule_receive(schedule, packed, tree_parent(&tree));
        schedule_wait(schedule);
    }

    for (int distance = tree.reach / 2; distance > 0; distance /= 2) {
        int span = tree_child_span(&tree, distance);
        if (span > 0)
            schedule_send(schedule, buffer_slice(packed, distance * bytes, span * bytes),
                          tree_rank(&tree, distance));
    }
    /* In place, the root's own block belongs to a buffer that may be read-only. */
    if (!args->in_place)
        schedule_copy(schedule, args->receive.first, buffer_slice(packed, 0, bytes));
}
