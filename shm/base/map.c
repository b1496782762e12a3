#include "shm/base/map.h"

/* No subtree weighs more than MOST_SKEW times its sibling. */
enum { MOST_SKEW = 3, SKEW_FOR_DOUBLE_ROTATION = 2 };

/* Each step down leaves at most three quarters of the nodes, and fewer than 2^52 fit in memory. */
enum { MOST_DEPTH = 128 };

/* The way down from the root: the link to each node that it passes, and the side taken there. */
struct path {
    int length;
    uintptr_t *links[MOST_DEPTH];
    uint8_t sides[MOST_DEPTH];
};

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
static inline void rebalance(const struct map *map, uintptr_t *link, int side, int64_t weight)
{
    struct map_node *node = node_at(map, *link);
    if (weight <= MOST_SKEW * (node->size + 1 - weight))
        return;
    const struct map_node *child = node_at(map, node->children[side]);
    if (weight_of(map, child, !side) >= SKEW_FOR_DOUBLE_ROTATION * weight_of(map, child, side))
        lift_child(map, &node->children[side], !side);
    lift_child(map, link, side);
}

/* Returns the link to the child. */
static uintptr_t *step_down(const struct map *map, struct path *path, uintptr_t *link, int side)
{
    path->links[path->length] = link;
    path->sides[path->length++] = (uint8_t)side;
    return &node_at(map, *link)->children[side];
}

/* Goes back up a path at whose end a node has come or gone. Nodes off the path may not be in the
 * cache, so their weights are worked out instead of read. */
static inline void retrace(const struct map *map, const struct path *path, int change)
{
    for (int i = path->length - 1; i >= 0; i--) {
        struct map_node *node = node_at(map, *path->links[i]);
        int side = path->sides[i];
        int64_t weight = weight_of(map, node, side);
        node->size += change;
        if (change > 0)
            rebalance(map, path->links[i], side, weight);
        else
            rebalance(map, path->links[i], !side, node->size + 1 - weight);
    }
}

static int side_for(struct map_key key, const struct map_node *node)
{
    return key_is_before(key, node->key) ? MAP_LEFT : MAP_RIGHT;
}

void map_insert(struct map *map, struct map_node *node, struct map_key key)
{
    struct path path;
    path.length = 0;
    uintptr_t *link = &map->root;
    while (*link)
        link = step_down(map, &path, link, side_for(key, node_at(map, *link)));
    *node = (struct map_node){.size = 1, .key = key};
    *link = (uintptr_t)node - map->base;
    retrace(map, &path, 1);
}

/* Returns the link to the node. Where keys are equal it tries the right side, and then the left. */
static uintptr_t *find_path(struct map *map, struct path *path, const struct map_node *node)
{
    uintptr_t *link = &map->root;
    path->length = 0;
    for (;;) {
        while (*link && node_at(map, *link) != node)
            link = step_down(map, path, link, side_for(node->key, node_at(map, *link)));
        if (*link)
            return link;
        while (path->length > 0 && path->sides[path->length - 1] == MAP_LEFT)
            path->length--;
        if (path->length == 0)
            die("internal error: a node is missing from its map");
        link = step_down(map, path, path->links[--path->length], MAP_LEFT);
    }
}

/* Puts the next node in the place of the one at `link`, and extends the path to where that was. */
static void replace_by_next(const struct map *map, struct path *path, uintptr_t *link)
{
    const struct map_node *node = node_at(map, *link);
    int depth = path->length;
    uintptr_t *next_link = step_down(map, path, link, MAP_RIGHT);
    while (node_at(map, *next_link)->children[MAP_LEFT])
        next_link = step_down(map, path, next_link, MAP_LEFT);
    struct map_node *next = node_at(map, *next_link);
    *link = *next_link;
    *next_link = next->children[MAP_RIGHT];
    memcpy(next->children, node->children, sizeof next->children);
    next->size = node->size;
    path->links[depth + 1] = &next->children[MAP_RIGHT];
}

void map_remove(struct map *map, struct map_node *node)
{
    struct path path;
    uintptr_t *link = find_path(map, &path, node);
    if (node->children[MAP_RIGHT])
        replace_by_next(map, &path, link);
    else
        *link = node->children[MAP_LEFT];
    retrace(map, &path, -1);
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
