#include "shm/extents.h"

static struct extent *node_at(const struct extents *extents, shm_offset node)
{
    return segment_at(extents->segment, node);
}

static shm_offset create_node(const struct extents *extents, struct span span)
{
    struct extent_store *store = extents->store;
    shm_offset node = store->first_free;
    if (node) {
        store->first_free = node_at(extents, node)->lower;
    } else {
        node = store->untouched.start;
        store->untouched.start += sizeof(struct extent);
    }
    *node_at(extents, node) = (struct extent){.span = span};
    extents->set->count++;
    return node;
}

static void free_node(const struct extents *extents, shm_offset node)
{
    node_at(extents, node)->lower = extents->store->first_free;
    extents->store->first_free = node;
    extents->set->count--;
}

static shm_offset start_in(struct span span, bool in_pages)
{
    return in_pages ? (shm_offset)round_up((int64_t)span.start, EXTENT_PAGE) : span.start;
}

static uint64_t length_of(struct span span, bool in_pages)
{
    return (uint64_t)max64((int64_t)(span.end - start_in(span, in_pages)), 0);
}

static void include_child(const struct extents *extents, struct extent *parent, shm_offset node)
{
    if (!node)
        return;
    const struct extent *child = node_at(extents, node);
    if (child->longest > parent->longest)
        parent->longest = child->longest;
    if (child->longest_in_pages > parent->longest_in_pages)
        parent->longest_in_pages = child->longest_in_pages;
}

static void measure(const struct extents *extents, struct extent *extent)
{
    extent->longest = length_of(extent->span, false);
    extent->longest_in_pages = length_of(extent->span, true);
    include_child(extents, extent, extent->lower);
    include_child(extents, extent, extent->higher);
}

static bool goes_above(shm_offset node, shm_offset other)
{
    return mix64(node) > mix64(other);
}

/* All of `lower` lies before all of `higher`. */
static shm_offset join(const struct extents *extents, shm_offset lower, shm_offset higher)
{
    if (!lower || !higher)
        return lower | higher;
    bool lower_is_root = goes_above(lower, higher);
    struct extent *root = node_at(extents, lower_is_root ? lower : higher);
    if (lower_is_root)
        root->higher = join(extents, root->higher, higher);
    else
        root->lower = join(extents, lower, root->lower);
    measure(extents, root);
    return lower_is_root ? lower : higher;
}

static void split(const struct extents *extents, shm_offset tree, shm_offset at, shm_offset *lower,
                  shm_offset *higher)
{
    if (!tree) {
        *lower = *higher = 0;
        return;
    }
    struct extent *root = node_at(extents, tree);
    if (root->span.start < at) {
        *lower = tree;
        split(extents, root->higher, at, &root->higher, higher);
    } else {
        *higher = tree;
        split(extents, root->lower, at, lower, &root->lower);
    }
    measure(extents, root);
}

static void insert(const struct extents *extents, shm_offset *tree, shm_offset node)
{
    struct extent *added = node_at(extents, node);
    if (!*tree || goes_above(node, *tree)) {
        split(extents, *tree, added->span.start, &added->lower, &added->higher);
        measure(extents, added);
        *tree = node;
        return;
    }
    struct extent *root = node_at(extents, *tree);
    insert(extents, added->span.start < root->span.start ? &root->lower : &root->higher, node);
    measure(extents, root);
}

/* Gives the stretch at `start` new bounds, which keep its place in the order, or removes it if
 * they are empty. */
static void reshape(const struct extents *extents, shm_offset *tree, shm_offset start,
                    struct span span)
{
    shm_offset node = *tree;
    struct extent *root = node_at(extents, node);
    if (root->span.start != start) {
        reshape(extents, start < root->span.start ? &root->lower : &root->higher, start, span);
    } else if (span.start < span.end) {
        root->span = span;
    } else {
        *tree = join(extents, root->lower, root->higher);
        free_node(extents, node);
        return;
    }
    measure(extents, root);
}

/* The last stretch that starts at or before `offset`, and the next one. Either may be empty. */
static void find_neighbours(const struct extents *extents, shm_offset offset, struct span *before,
                            struct span *after)
{
    *before = *after = (struct span){0};
    for (shm_offset node = extents->set->root; node;) {
        const struct extent *extent = node_at(extents, node);
        bool is_before = extent->span.start <= offset;
        *(is_before ? before : after) = extent->span;
        node = is_before ? extent->higher : extent->lower;
    }
}

static bool can_merge(struct span lower, struct span higher)
{
    return lower.end == higher.start &&
           segment_zone_of(lower.start) == segment_zone_of(higher.start);
}

struct span extents_add(struct extents extents, struct span span)
{
    struct span before, after;
    find_neighbours(&extents, span.start, &before, &after);
    bool joins_before = can_merge(before, span);
    bool joins_after = can_merge(span, after);
    struct span whole = {joins_before ? before.start : span.start,
                         joins_after ? after.end : span.end};
    shm_offset *root = &extents.set->root;
    if (joins_after)
        reshape(&extents, root, after.start, joins_before ? (struct span){0} : whole);
    if (joins_before)
        reshape(&extents, root, before.start, whole);
    if (!joins_before && !joins_after)
        insert(&extents, root, create_node(&extents, span));
    extents.set->bytes += (int64_t)(span.end - span.start);
    return whole;
}

static bool has_room(const struct extents *extents, shm_offset tree, uint64_t bytes, bool in_pages)
{
    const struct extent *root = tree ? node_at(extents, tree) : NULL;
    return root && (in_pages ? root->longest_in_pages : root->longest) >= bytes;
}

shm_offset extents_find(struct extents extents, uint64_t bytes, bool in_pages)
{
    for (shm_offset node = extents.set->root; has_room(&extents, node, bytes, in_pages);) {
        const struct extent *extent = node_at(&extents, node);
        if (has_room(&extents, extent->lower, bytes, in_pages))
            node = extent->lower;
        else if (length_of(extent->span, in_pages) >= bytes)
            return start_in(extent->span, in_pages);
        else
            node = extent->higher;
    }
    return 0;
}

struct span extents_around(struct extents extents, shm_offset offset)
{
    struct span before, after;
    find_neighbours(&extents, offset, &before, &after);
    return offset < before.end ? before : (struct span){0};
}

void extents_cut(struct extents extents, struct span span)
{
    struct span whole = extents_around(extents, span.start);
    struct span front = {whole.start, span.start};
    struct span back = {span.end, whole.end};
    bool keeps_front = front.start < front.end;
    reshape(&extents, &extents.set->root, whole.start, keeps_front ? front : back);
    if (keeps_front && back.start < back.end)
        insert(&extents, &extents.set->root, create_node(&extents, back));
    extents.set->bytes -= (int64_t)(span.end - span.start);
}
