/* A set of free stretches of a segment, in which neighbours merge.
 *
 * It is a treap in order of offset, and each node knows the longest stretch below it, so finding
 * the lowest one that fits takes logarithmic time. The nodes lie apart from what they describe:
 * free memory is never touched, and need not be mapped. The caller locks. */
#pragma once

#include "shm/segment.h"

enum { EXTENT_PAGE = PREFETCH_PAGE };

struct span {
    shm_offset start, end;
};

struct extent {
    struct span span;
    shm_offset lower, higher;
    uint64_t longest, longest_in_pages; /* in this subtree; the second starts at an EXTENT_PAGE */
};

/* Nodes that no set is using. */
struct extent_store {
    shm_offset first_free; /* linked through `lower` */
    struct span untouched;
};

/* All zeros is empty. */
struct extent_set {
    shm_offset root;
    int64_t count, bytes;
};

struct extents {
    struct segment *segment;
    struct extent_store *store;
    struct extent_set *set;
};

/* Adding and cutting each need one spare node at most. */
static inline bool extent_store_has_node(const struct extent_store *store)
{
    return store->first_free ||
           store->untouched.end - store->untouched.start >= sizeof(struct extent);
}

/* Adds a span, and returns the stretch that it has become part of. Zones never merge. */
struct span extents_add(struct extents extents, struct span span);

/* Where the lowest `bytes` free bytes start, or 0. With `in_pages`, that is at an EXTENT_PAGE. */
shm_offset extents_find(struct extents extents, uint64_t bytes, bool in_pages);

/* The stretch that holds `offset`, or an empty span. */
struct span extents_around(struct extents extents, shm_offset offset);

/* Takes out a span that lies within one stretch. */
void extents_cut(struct extents extents, struct span span);
