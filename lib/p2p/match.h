/* A hash table of first-in, first-out queues, keyed by envelope. */
#pragma once

#include "lib/p2p/packet.h"
#include "shm/base/list.h"

struct match_node {
    struct envelope key;
    struct match_node *next_key; /* in the oldest node of a key: the bucket's next key */
    struct list same_key;        /* a ring with no head */
};

/* All zeros is an empty table. */
struct match_table {
    struct match_node **buckets;
    int bucket_bits;
    int64_t key_count;
};

static inline bool envelope_equals(struct envelope a, struct envelope b)
{
    return a.context == b.context && a.source == b.source && a.tag == b.tag;
}

/* Where the oldest node of `key` is linked, or would be. The table must have buckets. */
static inline struct match_node **match_link(const struct match_table *table, struct envelope key)
{
    uint64_t packed = (uint64_t)(uint32_t)key.source << 32 | (uint32_t)key.tag;
    uint64_t hash = (key.context ^ packed) * 0x9e3779b97f4a7c15U;
    struct match_node **link = &table->buckets[hash >> (64 - table->bucket_bits)];
    while (*link && !envelope_equals((*link)->key, key))
        link = &(*link)->next_key;
    return link;
}

static inline struct match_node *match_oldest(const struct match_table *table, struct envelope key)
{
    return table->key_count ? *match_link(table, key) : NULL;
}

/* A table with more buckets than this gives them up when it empties. */
enum { MATCH_KEPT_BUCKET_BITS = 16 };

void match_grow(struct match_table *table);
void match_free_buckets(struct match_table *table);

static inline void match_insert(struct match_table *table, struct match_node *node)
{
    if (unlikely(2 * table->key_count + 1 >= (int64_t)1 << table->bucket_bits))
        match_grow(table);
    struct match_node **link = match_link(table, node->key);
    if (*link) {
        list_append(&(*link)->same_key, &node->same_key);
        return;
    }
    list_init(&node->same_key);
    node->next_key = NULL;
    *link = node;
    table->key_count++;
}

static inline void match_remove(struct match_table *table, struct match_node *node)
{
    struct match_node **link = match_link(table, node->key);
    if (list_is_empty(&node->same_key)) {
        *link = node->next_key;
        if (--table->key_count == 0 && unlikely(table->bucket_bits > MATCH_KEPT_BUCKET_BITS))
            match_free_buckets(table);
        return;
    }
    if (*link == node) {
        *link = CONTAINER_OF(node->same_key.next, struct match_node, same_key);
        (*link)->next_key = node->next_key;
    }
    list_remove(&node->same_key);
}
