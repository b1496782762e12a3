#include "shm/map.h"

/* No subtree weighs more than MOST_SKEW times its sibling. */
enum { MOST_SKEW = 3, SKEW_FOR_DOUBLE_ROTATION = 2 };

static struct map_node *node_at(const struct map *map, uintptr_t link)
{
    return (struct map_node *)(map->base + link);
}

static int64_t size_at(const struct map *map, uintptr_t link)
{
    return link ? node_at(map, link)->size : 0;
}

static int64_t weight_of(const struct map *map, const struct map_node *node, int side)
{
    return size_at(map, node->children[side]) + 1;
}

int64_t map_size(const struct map *map)
{
    return size_at(map, map->root);
}

/* Puts the child on `side` in its parent's place. */
static void lift_child(const struct map *map, uintptr_t *link, int side)
{
    struct map_node *parent = node_at(map, *link);
    uintptr_t lifted = parent->children[side];
    struct map_node *child = node_at(map, lifted);
    parent->children[side] = child->children[!side];
    child->children[!side] = *link;
    *link = lifted;
    child->size = parent->size;
    parent->size = weight_of(map, parent, MAP_LEFT) + weight_of(map, parent, MAP_RIGHT) - 1;
}

/* Mends a subtree whose `side` has gained a node, or whose other side has lost one. `weight` is
 * that side's. */
static void rebalance(const struct map *map, uintptr_t *link, int side, int64_t weight)
{
    struct map_node *node = node_at(map, *link);
    if (weight <= MOST_SKEW * (node->size + 1 - weight))
        return;
    const struct map_node *child = node_at(map, node->children[side]);
    if (weight_of(map, child, !side) >= SKEW_FOR_DOUBLE_ROTATION * weight_of(map, child, side))
        lift_child(map, &node->children[side], !side);
    lift_child(map, link, side);
}

static void insert_below(const struct map *map, uintptr_t *link, struct map_node *added)
{
    if (!*link) {
        *link = (uintptr_t)added - map->base;
        return;
    }
    struct map_node *node = node_at(map, *link);
    int side = key_is_before(added->key, node->key) ? MAP_LEFT : MAP_RIGHT;
    node->size++;
    insert_below(map, &node->children[side], added);
    rebalance(map, link, side, weight_of(map, node, side));
}

void map_insert(struct map *map, struct map_node *node, struct map_key key)
{
    *node = (struct map_node){.size = 1, .key = key};
    insert_below(map, &map->root, node);
}

/* Uses the weight of the side that shrank, whose nodes are in the cache already. */
static void note_loss(const struct map *map, uintptr_t *link, int side)
{
    struct map_node *node = node_at(map, *link);
    node->size--;
    rebalance(map, link, !side, node->size + 1 - weight_of(map, node, side));
}

/* Returns the link to the node that it took out. */
static uintptr_t remove_first(const struct map *map, uintptr_t *link)
{
    uintptr_t first = *link;
    struct map_node *node = node_at(map, first);
    if (!node->children[MAP_LEFT]) {
        *link = node->children[MAP_RIGHT];
        return first;
    }
    first = remove_first(map, &node->children[MAP_LEFT]);
    note_loss(map, link, MAP_LEFT);
    return first;
}

static void remove_top(const struct map *map, uintptr_t *link)
{
    struct map_node *node = node_at(map, *link);
    if (!node->children[MAP_RIGHT]) {
        *link = node->children[MAP_LEFT];
        return;
    }
    *link = remove_first(map, &node->children[MAP_RIGHT]);
    struct map_node *heir = node_at(map, *link);
    memcpy(heir->children, node->children, sizeof heir->children);
    heir->size = node->size;
    note_loss(map, link, MAP_RIGHT);
}

static bool remove_below(const struct map *map, uintptr_t *link, const struct map_node *removed)
{
    if (!*link)
        return false;
    struct map_node *node = node_at(map, *link);
    if (node == removed) {
        remove_top(map, link);
        return true;
    }
    /* A node with an equal key may lie on either side. */
    int side = MAP_RIGHT;
    if (key_is_before(removed->key, node->key) ||
        !remove_below(map, &node->children[MAP_RIGHT], removed)) {
        side = MAP_LEFT;
        if (key_is_before(node->key, removed->key) ||
            !remove_below(map, &node->children[MAP_LEFT], removed))
            return false;
    }
    note_loss(map, link, side);
    return true;
}

void map_remove(struct map *map, const struct map_node *node)
{
    remove_below(map, &map->root, node);
}

struct map_node *map_at(const struct map *map, int64_t position)
{
    for (uintptr_t link = map->root; link;) {
        struct map_node *node = node_at(map, link);
        int64_t before = size_at(map, node->children[MAP_LEFT]);
        if (position == before)
            return node;
        link = node->children[position < before ? MAP_LEFT : MAP_RIGHT];
        if (position > before)
            position -= before + 1;
    }
    return NULL;
}

uint64_t map_unused_number(const struct map *map, uint64_t first)
{
    for (uintptr_t link = map->root; link;) {
        const struct map_node *node = node_at(map, link);
        bool has_gap_before =
            first + (uint64_t)size_at(map, node->children[MAP_LEFT]) < node->key.number;
        if (!has_gap_before)
            first = node->key.number + 1;
        link = node->children[has_gap_before ? MAP_LEFT : MAP_RIGHT];
    }
    return first;
}
