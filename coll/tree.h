/* The binomial tree. Places count from the root, and a subtree is a run of consecutive places. */
#pragma once

#include "coll/args.h"

struct tree {
    int size, root;
    int place; /* of this rank */
    /* A power of two. The parent is this far below, and children are at each smaller one above. */
    int reach;
};

static inline struct tree binomial_tree(const struct coll_args *args)
{
    int place = (args->rank - args->root + args->size) % args->size;
    int reach = place ? place & -place : 2 << floor_log2((uint64_t)args->size);
    return (struct tree){args->size, args->root, place, reach};
}

static inline bool tree_is_root(const struct tree *tree)
{
    return tree->place == 0;
}

/* The rank that is `distance` places above this one. */
static inline int tree_rank(const struct tree *tree, int distance)
{
    return (tree->root + tree->place + distance) % tree->size;
}

static inline int tree_parent(const struct tree *tree)
{
    return tree_rank(tree, -tree->reach);
}

static inline int tree_span(const struct tree *tree)
{
    return (int)min64(tree->reach, tree->size - tree->place);
}

/* The ranks in the subtree of the child at `distance`, or 0 if there is no such child. */
static inline int tree_child_span(const struct tree *tree, int distance)
{
    return (int)max64(min64(distance, tree_span(tree) - distance), 0);
}
