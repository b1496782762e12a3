#include "lib/p2p/match.h"

#include <stdlib.h>

enum { FIRST_BUCKET_BITS = 6 };

void match_grow(struct match_table *table)
{
    struct match_table old = *table;
    table->bucket_bits = old.buckets ? old.bucket_bits + 1 : FIRST_BUCKET_BITS;
    table->buckets = allocate_zeroed((size_t)1 << table->bucket_bits, sizeof(struct match_node *));

    for (size_t i = 0; old.buckets && i < (size_t)1 << old.bucket_bits; i++) {
        while (old.buckets[i]) {
            struct match_node *node = old.buckets[i];
            old.buckets[i] = node->next_key;
            node->next_key = NULL;
            *match_link(table, node->key) = node;
        }
    }
    free(old.buckets);
}

void match_free_buckets(struct match_table *table)
{
    free(table->buckets);
    *table = (struct match_table){0};
}
