#include "dtype/parts.h"

#include <stdlib.h>

/* A depth-first search. While a type is on the path, its `link` is the type above it and its
 * `place` counts the blocks that have been visited. */
struct dtype **dtype_list_parts(struct dtype *type, int64_t *count)
{
    struct dtype **listed = NULL;
    int64_t capacity = 0;
    type->link = NULL;
    type->place = *count = 0;
    while (type) {
        if (type->place < type->shape.block_count) {
            struct dtype *part = type->shape.blocks[type->place++].type;
            if (listed && part->place < *count && listed[part->place] == part)
                continue;
            part->link = type;
            part->place = 0;
            type = part;
            continue;
        }
        if (*count == capacity) {
            capacity = 2 * capacity + 8;
            struct dtype **longer = realloc(listed, (size_t)capacity * sizeof *listed);
            if (!longer) {
                free(listed);
                return NULL;
            }
            listed = longer;
        }
        type->place = (*count)++;
        listed[type->place] = type;
        type = type->link;
    }
    return listed;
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
