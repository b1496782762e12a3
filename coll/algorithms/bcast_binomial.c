/* Binomial-tree broadcast: at most ceil(log2 P) rounds, and the root sends n bytes in each.
 * Wins when there are many ranks and each has a core. */
#include "coll/algorithms.h"
#include "coll/tree.h"

void bcast_binomial(struct schedule *schedule, const struct coll_args *args)
{
    struct tree tree = binomial_tree(args);
    struct buffer buffer = tree_is_root(&tree) ? args->send.first : args->receive.first;
    if (!tree_is_root(&tree)) {
        schedule_receive(schedule, buffer, tree_parent(&tree));
        schedule_wait(schedule);
    }
    for (int distance = tree.reach / 2; distance > 0; distance /= 2)
        if (tree_child_span(&tree, distance) > 0)
            schedule_send(schedule, buffer, tree_rank(&tree, distance));
}
