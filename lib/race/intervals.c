#include "lib/race/intervals.h"

static bool is_above(uint32_t a, uint32_t b)
{
    return mix64(a) > mix64(b);
}

static bool is_before(const struct interval *nodes, uint32_t a, uint32_t b)
{
    return nodes[a].start != nodes[b].start ? nodes[a].start < nodes[b].start : a < b;
}

/* Node 0 is all zeros, and no range ends below that. */
static uint32_t refresh(struct interval *nodes, uint32_t index)
{
    struct interval *node = &nodes[index];
    int64_t below = max64(nodes[node->left].highest_end, nodes[node->right].highest_end);
    node->highest_end = max64(node->end, below);
    return index;
}

/* Deals a tree into the nodes before `pivot` and those after it. */
static void split(struct interval *nodes, uint32_t root, uint32_t pivot, uint32_t *before,
                  uint32_t *after)
{
    if (!root) {
        *before = *after = 0;
    } else if (is_before(nodes, root, pivot)) {
        split(nodes, nodes[root].right, pivot, &nodes[root].right, after);
        *before = refresh(nodes, root);
    } else {
        split(nodes, nodes[root].left, pivot, before, &nodes[root].left);
        *after = refresh(nodes, root);
    }
}

static uint32_t join(struct interval *nodes, uint32_t before, uint32_t after)
{
    if (!before || !after)
        return before ? before : after;
    if (is_above(before, after)) {
        nodes[before].right = join(nodes, nodes[before].right, after);
        return refresh(nodes, before);
    }
    nodes[after].left = join(nodes, before, nodes[after].left);
    return refresh(nodes, after);
}

static uint32_t *side_for(struct interval *nodes, uint32_t root, uint32_t index)
{
    return is_before(nodes, index, root) ? &nodes[root].left : &nodes[root].right;
}

uint32_t intervals_insert(struct interval *nodes, uint32_t root, uint32_t index)
{
    if (!root || is_above(index, root)) {
        split(nodes, root, index, &nodes[index].left, &nodes[index].right);
        return refresh(nodes, index);
    }
    uint32_t *side = side_for(nodes, root, index);
    *side = intervals_insert(nodes, *side, index);
    nodes[root].highest_end = max64(nodes[root].highest_end, nodes[index].end);
    return root;
}

uint32_t intervals_remove(struct interval *nodes, uint32_t root, uint32_t index)
{
    if (root == index)
        return join(nodes, nodes[root].left, nodes[root].right);
    uint32_t *side = side_for(nodes, root, index);
    *side = intervals_remove(nodes, *side, index);
    return nodes[root].highest_end > nodes[index].end ? root : refresh(nodes, root);
}

uint32_t intervals_find(const struct interval *nodes, uint32_t root, int64_t start, int64_t end,
                        uint32_t *found)
{
    uint32_t count = 0;
    for (; root && nodes[root].highest_end > start; root = nodes[root].right) {
        count += intervals_find(nodes, nodes[root].left, start, end, found + count);
        if (nodes[root].start >= end)
            break;
        if (nodes[root].end > start)
            found[count++] = root;
    }
    return count;
}
