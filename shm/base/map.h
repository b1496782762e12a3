/* An intrusive ordered map. Every operation takes time in the logarithm of its size.
 *
 * It is a weight-balanced tree, with the parameters of Hirai and Yamamoto (2011). Nodes know their
 * subtrees' sizes, so they can also be found by position. Equal keys keep the order of insertion.
 */
#pragma once

#include "shm/base/base.h"

#include <string.h>

/* The keys of one map are all numbers or all text. A node's text must last as long as it does. */
struct map_key {
    uint64_t number;
    const char *text;
};

enum { MAP_LEFT, MAP_RIGHT };

struct map_node {
    uintptr_t children[2];
    int64_t size;
    struct map_key key;
};

/* All zeros is an empty map in private memory. */
struct map {
    uintptr_t root;
    /* Links count from here. A map that lies in one block of shared memory sets this, for each
     * use, to the block's address, and keeps no node at the block's very start. */
    uintptr_t base;
};

static inline struct map_key number_key(uint64_t number)
{
    return (struct map_key){.number = number};
}

static inline struct map_key text_key(const char *text)
{
    return (struct map_key){.text = text};
}

static inline bool key_is_before(struct map_key a, struct map_key b)
{
    return a.text && b.text ? strcmp(a.text, b.text) < 0 : a.number < b.number;
}

static inline void *map_item(struct map_node *node, size_t node_offset)
{
    return node ? (char *)node - node_offset : NULL;
}

/* The structure around a node, or NULL for NULL. */
#define MAP_ITEM(node, type, member) ((type *)map_item(node, offsetof(type, member)))

int64_t map_size(const struct map *map);

void map_insert(struct map *map, struct map_node *node, struct map_key key);

/* Also takes time in the number of newer nodes with the same key. */
void map_remove(struct map *map, struct map_node *node);

/* These return NULL if there is no such node. */

/* The last node whose key is no greater. */
static inline struct map_node *map_floor(const struct map *map, struct map_key key)
{
    struct map_node *found = NULL;
    for (uintptr_t link = map->root; link;) {
        struct map_node *node = (struct map_node *)(map->base + link);
        if (key_is_before(key, node->key)) {
            link = node->children[MAP_LEFT];
        } else {
            found = node;
            link = node->children[MAP_RIGHT];
        }
    }
    return found;
}

/* The newest node with this key. */
static inline struct map_node *map_find(const struct map *map, struct map_key key)
{
    struct map_node *node = map_floor(map, key);
    return node && !key_is_before(node->key, key) ? node : NULL;
}

/* The node that has `position` others before it. */
struct map_node *map_at(const struct map *map, int64_t position);

static inline struct map_node *map_last(const struct map *map)
{
    return map_at(map, map_size(map) - 1);
}
