/* The hash is a polynomial in the basic types, so that joining and repeating need no walk. */
#include "dtype/signature.h"

#include "dtype/dtype.h"

#define HASH_MULTIPLIER 0x9e3779b97f4a7c15U

struct signature signature_of_basic(const char *name, int64_t bytes, int64_t external32_bytes)
{
    uint64_t hash = 0;
    for (; *name; name++)
        hash = hash * HASH_MULTIPLIER + (unsigned char)*name;
    return (struct signature){{bytes, 1, external32_bytes}, mix64(hash), HASH_MULTIPLIER};
}

struct signature signature_join(struct signature first, struct signature second)
{
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        first.length[measure] += second.length[measure];
    first.hash = first.hash * second.shift + second.hash;
    first.shift *= second.shift;
    return first;
}

struct signature signature_repeat(struct signature signature, int64_t count)
{
    if (count == 0)
        return SIGNATURE_EMPTY;
    struct signature result = signature;
    for (int bit = floor_log2((uint64_t)count) - 1; bit >= 0; bit--) {
        result = signature_join(result, result);
        if (count >> bit & 1)
            result = signature_join(result, signature);
    }
    return result;
}

/* A descent from a type to the basic type in which the limit falls. */
struct descent {
    enum measure measure;
    int64_t limit;
    struct signature passed;
    const struct dtype *type;
    int64_t count; /* of `type` in a row, from here on */
};

static int64_t room(const struct descent *descent)
{
    return descent->limit - descent->passed.length[descent->measure];
}

/* Passes as many copies of `item` as fit, up to `most`, and returns their number. */
static int64_t pass(struct descent *descent, struct signature item, int64_t most)
{
    int64_t length = item.length[descent->measure];
    int64_t count = length == 0 ? most : min64(most, room(descent) / length);
    descent->passed = signature_join(descent->passed, signature_repeat(item, count));
    return count;
}

/* Returns the block that follows the last checkpoint within the limit. */
static const struct dtype_block *pass_checkpoints(struct descent *descent)
{
    const struct dtype *type = descent->type;
    int64_t low = 0;
    int64_t high = type->shape.block_count / BLOCKS_PER_CHECKPOINT;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (type->checkpoints[middle].length[descent->measure] <= room(descent))
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0)
        descent->passed = signature_join(descent->passed, type->checkpoints[low - 1]);
    return type->shape.blocks + low * BLOCKS_PER_CHECKPOINT;
}

static void enter_block(struct descent *descent)
{
    pass(descent, descent->type->blocks_signature, descent->type->shape.repeat);
    for (const struct dtype_block *block = pass_checkpoints(descent);; block++) {
        descent->type = block->type;
        descent->count = block->count - pass(descent, block->type->signature, block->count);
        if (descent->count > 0)
            return;
    }
}

static bool is_uniform(const struct dtype *type)
{
    return type->basic && type->element.family != FAMILY_PAIR;
}

static struct descent descend(const struct dtype *type, enum measure measure, int64_t limit)
{
    struct descent descent = {measure, limit, SIGNATURE_EMPTY, type, INT64_MAX};
    descent.count -= pass(&descent, type->signature, INT64_MAX);
    while (!is_uniform(descent.type))
        enter_block(&descent);

    int64_t basics_each = descent.type->signature.length[IN_ELEMENTS];
    if (__builtin_mul_overflow(descent.count, basics_each, &descent.count))
        descent.count = INT64_MAX;
    descent.type = descent.type->basic;
    descent.count -= pass(&descent, descent.type->signature, descent.count);
    return descent;
}

struct signature signature_prefix(const struct dtype *type, enum measure measure, int64_t limit)
{
    return type->size == 0 ? SIGNATURE_EMPTY : descend(type, measure, limit).passed;
}

const struct dtype *signature_basic_at(const struct dtype *type, int64_t position, int64_t *count)
{
    struct descent descent = descend(type, IN_BYTES, position);
    *count = descent.count;
    return descent.type;
}
