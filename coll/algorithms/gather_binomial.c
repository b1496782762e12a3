/* Binomial-tree gather: at most ceil(log2 P) rounds, and as many messages reach the root, with
 * (P - 1) n bytes in all. Wins for short blocks when there are many ranks and each has a core. */
#include "coll/algorithms.h"
#include "coll/tree.h"

void gather_binomial(struct schedule *schedule, const struct coll_args *args)
{
    struct tree tree = binomial_tree(args);
    int64_t bytes = args->bytes;
    struct buffer packed = schedule_packed_scratch(schedule, tree_span(&tree) * bytes);
    schedule_copy(schedule, buffer_slice(packed, 0, bytes), args->send.first);
    for (int distance = 1; tree_child_span(&tree, distance) > 0; distance *= 2) {
        int64_t child_bytes = tree_child_span(&tree, distance) * bytes;
        schedule_receive(schedule, buffer_slice(packed, distance * bytes, child_bytes),
                         tree_rank(&tree, distance));
    }
    schedule_wait(schedule);

    if (!tree_is_root(&tree)) {
        schedule_send(schedule, packed, tree_parent(&tree));
        return;
    }
    for (int place = 0; place < args->size; place++)
        schedule_copy(schedule, block_at(&args->receive, tree_rank(&tree, place)),
                      buffer_slice(packed, place * bytes, bytes));
}
