#include "dtype/parts.h"

#include <stdlib.h>

struct visit {
    struct dtype *type;
    int64_t next_block;
};

/* A depth-first search. Both arrays have room for `capacity` items. */
struct search {
    struct dtype **listed;
    struct visit *path;
    int64_t listed_count, path_length, capacity;
};

static bool is_listed(const struct search *search, const struct dtype *type)
{
    return type->place < search->listed_count && search->listed[type->place] == type;
}

static bool enter(struct search *search, struct dtype *type)
{
    if (search->listed_count + search->path_length == search->capacity) {
        search->capacity = 2 * search->capacity + 8;
        void *listed = realloc(search->listed, (size_t)search->capacity * sizeof *search->listed);
        if (!listed)
            return false;
        search->listed = listed;
        void *path = realloc(search->path, (size_t)search->capacity * sizeof *search->path);
        if (!path)
            return false;
        search->path = path;
    }
    search->path[search->path_length++] = (struct visit){type, 0};
    return true;
}

struct dtype **dtype_list_parts(struct dtype *type, int64_t *count)
{
    struct search search = {0};
    bool has_memory = enter(&search, type);
    while (has_memory && search.path_length > 0) {
        struct visit *visit = &search.path[search.path_length - 1];
        if (visit->next_block < visit->type->shape.block_count) {
            struct dtype *part = visit->type->shape.blocks[visit->next_block++].type;
            has_memory = is_listed(&search, part) || enter(&search, part);
        } else {
            visit->type->place = search.listed_count;
            search.listed[search.listed_count++] = visit->type;
            search.path_length--;
        }
    }
    free(search.path);
    *count = search.listed_count;
    if (has_memory)
        return search.listed;
    free(search.listed);
    return NULL;
}

static enum dtype_outcome create_bytes(int64_t bytes, struct dtype **type)
{
    struct dtype_block block = {0, bytes, &dtype_byte};
    return dtype_create((struct shape){.blocks = &block, .block_count = 1, .repeat = 1}, type);
}

static bool is_pair(const struct dtype *type)
{
    return type->basic == type && type->element.family == FAMILY_PAIR;
}

/* Makes `type` anew from `made`, which holds the rescaled form of each of its parts. */
static enum dtype_outcome recreate(const struct dtype *type, struct dtype *const *made,
                                   struct dtype **result)
{
    struct shape shape = type->shape;
    struct dtype_block *blocks = calloc((size_t)shape.block_count + 1, sizeof *blocks);
    if (!blocks)
        return DTYPE_NO_MEMORY;
    for (int64_t i = 0; i < shape.block_count; i++) {
        blocks[i] = shape.blocks[i];
        blocks[i].type = made[blocks[i].type->place];
    }
    if (is_pair(type))
        blocks[1].offset = made[shape.blocks[0].type->place]->size;
    shape.blocks = blocks;
    enum dtype_outcome outcome = dtype_create(shape, result);
    free(blocks);
    return outcome;
}

enum dtype_outcome dtype_rescale(struct dtype *type, stored_size_function *stored_bytes,
                                 void *context, struct dtype **rescaled)
{
    int64_t count;
    struct dtype **parts = dtype_list_parts(type, &count);
    struct dtype **made = parts ? calloc((size_t)count, sizeof *made) : NULL;
    enum dtype_outcome outcome = made ? DTYPE_MADE : DTYPE_NO_MEMORY;
    /* The callback may list other types' parts, so it runs before `place` is relied on. */
    for (int64_t i = 0; i < count && outcome == DTYPE_MADE; i++)
        if (parts[i]->shape.block_count == 0 && parts[i]->size > 0)
            outcome = create_bytes(stored_bytes(parts[i], context), &made[i]);
    for (int64_t i = 0; i < count && outcome == DTYPE_MADE; i++) {
        parts[i]->place = i;
        if (parts[i]->shape.block_count > 0)
            outcome = recreate(parts[i], made, &made[i]);
        else if (!made[i])
            made[i] = dtype_retain(parts[i]);
    }
    if (outcome == DTYPE_MADE)
        *rescaled = dtype_retain(made[count - 1]);
    for (int64_t i = 0; made && i < count; i++)
        if (made[i])
            dtype_release(made[i]);
    free(made);
    free(parts);
    return outcome;
}
