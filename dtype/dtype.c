/* Making types, which is mostly working out their bounds by the standard's rules. */
#include "dtype/dtype.h"

#include <stdlib.h>

/* Sums of a few products of two 64-bit numbers are checked once, at the end. */
typedef __int128 wide;

/* No distance or size may pass this, which leaves room to add two of them. */
#define LARGEST ((wide)1 << 62)

HOT_DATA struct dtype dtype_byte;

void dtype_init_basic(struct dtype *type, const char *name, enum family family, enum format format,
                      int64_t external32_bytes)
{
    int bytes = format_bytes(format) * (family == FAMILY_COMPLEX ? 2 : 1);
    *type = (struct dtype){
        .size = bytes,
        .extent = bytes,
        .true_extent = bytes,
        .dense = true,
        .contiguous = true,
        .element = {family, format, FORMAT_NONE, (uint8_t)bytes},
        .name = name,
        .references = 1,
        .basic = type,
        .alignment = bytes ? format_bytes(format) : 1,
        .signature = bytes ? signature_of_basic(name, bytes, external32_bytes) : SIGNATURE_EMPTY,
    };
}

void dtype_init_byte(void)
{
    dtype_init_basic(&dtype_byte, "MPI_BYTE", FAMILY_BYTE, FORMAT_UINT8, 1);
}

/* The lowest and highest of some positions. */
struct range {
    bool exists;
    wide low, high;
};

struct bounds {
    struct range data, lb_markers, ub_markers;
    struct range padded; /* the parts that have no marker, each with its alignment padding */
};

static bool fits(wide value)
{
    return -LARGEST <= value && value <= LARGEST;
}

/* Adds the positions from `low` to `high`, and their copies up to `reach` away. */
static void cover(struct range *range, wide low, wide high, wide reach)
{
    low += reach < 0 ? reach : 0;
    high += reach > 0 ? reach : 0;
    range->low = range->exists && range->low < low ? range->low : low;
    range->high = range->exists && range->high > high ? range->high : high;
    range->exists = true;
}

static void cover_copies(struct range *range, wide reach)
{
    if (range->exists)
        cover(range, range->low, range->high, reach);
}

static void cover_block(struct bounds *bounds, const struct dtype_block *block, int64_t unit)
{
    const struct dtype *part = block->type;
    wide offset = (wide)block->offset * unit;
    wide reach = (wide)(block->count - 1) * part->extent;
    wide start = offset + part->true_lb;
    wide lb = offset + part->lb;
    if (part->size > 0)
        cover(&bounds->data, start, start + part->true_extent, reach);
    if (part->size > 0 && !part->has_lb && !part->has_ub)
        cover(&bounds->padded, lb, lb + part->extent, reach);
    if (part->has_lb)
        cover(&bounds->lb_markers, lb, lb, reach);
    if (part->has_ub)
        cover(&bounds->ub_markers, lb + part->extent, lb + part->extent, reach);
}

static bool find_bounds(const struct shape *shape, struct bounds *bounds)
{
    int64_t unit = shape_unit(shape);
    wide stride = (wide)shape->stride * unit;
    if (shape->repeat > 1 && !fits(stride))
        return false;
    for (int64_t i = 0; i < shape->block_count && shape->repeat > 0; i++)
        if (shape->blocks[i].count > 0)
            cover_block(bounds, &shape->blocks[i], unit);

    wide reach = stride * (shape->repeat - 1);
    cover_copies(&bounds->data, reach);
    cover_copies(&bounds->padded, reach);
    cover_copies(&bounds->lb_markers, reach);
    cover_copies(&bounds->ub_markers, reach);
    if (shape->resized) {
        wide lb = (wide)shape->lb * unit;
        wide ub = lb + (wide)shape->extent * unit;
        bounds->lb_markers = (struct range){true, lb, lb};
        bounds->ub_markers = (struct range){true, ub, ub};
    }
    return fits(reach);
}

/* A marker decides its bound. Without one, the bound is that of everything in the map, and the
 * extent is padded to the alignment. It holds even a misaligned part's padding, as NumPy needs. */
static bool set_bounds(struct dtype *type)
{
    struct bounds bounds = {0};
    if (!find_bounds(&type->shape, &bounds))
        return false;
    type->has_lb = bounds.lb_markers.exists;
    type->has_ub = bounds.ub_markers.exists;

    struct range all = bounds.data;
    if (bounds.padded.exists)
        cover(&all, bounds.padded.low, bounds.padded.high, 0);
    if (type->has_lb)
        cover(&all, bounds.lb_markers.low, bounds.lb_markers.high, 0);
    if (type->has_ub)
        cover(&all, bounds.ub_markers.low, bounds.ub_markers.high, 0);
    if (!fits(all.low) || !fits(all.high) || !fits(all.high - all.low))
        return false;

    type->true_lb = (int64_t)bounds.data.low;
    type->true_extent = (int64_t)(bounds.data.high - bounds.data.low);
    type->lb = (int64_t)(type->has_lb ? bounds.lb_markers.low : all.low);
    type->extent = type->has_ub ? (int64_t)bounds.ub_markers.high - type->lb
                                : round_up((int64_t)all.high - type->lb, type->alignment);
    return true;
}

/* Sets what depends on the signature alone. */
static bool set_contents(struct dtype *type)
{
    const struct shape *shape = &type->shape;
    struct signature sum = SIGNATURE_EMPTY;
    for (int64_t i = 0; i < shape->block_count && shape->repeat > 0; i++) {
        const struct dtype_block *block = &shape->blocks[i];
        const struct dtype *part = block->type;
        if (!fits(sum.length[IN_BYTES] + (wide)block->count * part->size))
            return false;
        if (block->count > 0 && part->size > 0) {
            bool alike = sum.length[IN_BYTES] == 0 || type->basic == part->basic;
            type->basic = alike ? part->basic : NULL;
            type->holds_packed |= part->holds_packed;
            type->alignment = (int)max64(type->alignment, part->alignment);
            sum = signature_join(sum, signature_repeat(part->signature, block->count));
        }
        if ((i + 1) % BLOCKS_PER_CHECKPOINT == 0)
            type->checkpoints[i / BLOCKS_PER_CHECKPOINT] = sum;
    }
    if (!fits((wide)shape->repeat * sum.length[IN_BYTES]))
        return false;
    type->blocks_signature = sum;
    type->signature = signature_repeat(sum, shape->repeat);
    type->size = type->signature.length[IN_BYTES];
    if (type->basic)
        type->element = type->basic->element;
    return true;
}

static bool is_contiguous(const struct dtype *type)
{
    const struct shape *shape = &type->shape;
    int64_t unit = shape_unit(shape);
    int64_t end = type->true_lb;
    for (int64_t i = 0; i < shape->block_count; i++) {
        const struct dtype_block *block = &shape->blocks[i];
        const struct dtype *part = block->type;
        if (block->count == 0 || part->size == 0)
            continue;
        bool is_run = block->count == 1 ? part->contiguous : part->dense;
        if (!is_run || block->offset * unit + part->true_lb != end)
            return false;
        end += block->count * part->size;
    }
    return shape->repeat == 1 || shape->stride * unit == end - type->true_lb;
}

static enum dtype_outcome init_derived(struct dtype *type, struct shape shape,
                                       struct signature *checkpoints)
{
    *type =
        (struct dtype){.references = 1, .alignment = 1, .shape = shape, .checkpoints = checkpoints};
    for (int64_t i = 0; i < shape.block_count; i++)
        type->depth =
            (int)max64(type->depth, shape.blocks[i].type->depth + (shape.block_count > 1));
    if (type->depth > DTYPE_MAX_DEPTH)
        return DTYPE_TOO_DEEP;
    if (!set_contents(type) || !set_bounds(type))
        return DTYPE_OVERFLOW;
    type->contiguous = type->size == 0 || is_contiguous(type);
    type->dense = type->contiguous && type->extent == type->size;
    return DTYPE_MADE;
}

void dtype_init_pair(struct pair_dtype *pair, const char *name, struct dtype *value,
                     struct dtype *index)
{
    struct dtype *type = &pair->type;
    struct dtype_block *blocks = pair->blocks;
    blocks[0] = (struct dtype_block){0, 1, value};
    blocks[1] = (struct dtype_block){round_up(value->size, index->alignment), 1, index};
    init_derived(type, (struct shape){.blocks = blocks, .block_count = 2, .repeat = 1}, NULL);
    type->name = name;
    type->basic = type;
    type->element = (struct element){FAMILY_PAIR, value->element.format, index->element.format,
                                     (uint8_t)type->size};
}

enum dtype_outcome dtype_create(struct shape shape, struct dtype **type)
{
    size_t block_count = (size_t)shape.block_count;
    struct dtype *made = malloc(sizeof *made + block_count * sizeof(struct dtype_block) +
                                block_count / BLOCKS_PER_CHECKPOINT * sizeof(struct signature));
    if (!made)
        return DTYPE_NO_MEMORY;
    struct dtype_block *blocks = (struct dtype_block *)(made + 1);
    enum dtype_outcome outcome =
        init_derived(made, shape, (struct signature *)(blocks + block_count));
    if (outcome != DTYPE_MADE) {
        free(made);
        return outcome;
    }
    for (size_t i = 0; i < block_count; i++) {
        blocks[i] = shape.blocks[i];
        dtype_retain(blocks[i].type);
    }
    made->shape.blocks = blocks;
    *type = made;
    return DTYPE_MADE;
}

/* Keeps a list of its own, because types may nest deeper than the stack. */
void dtype_destroy(struct dtype *type)
{
    for (type->link = NULL; type;) {
        struct dtype *next = type->link;
        for (int64_t i = 0; i < type->shape.block_count; i++) {
            struct dtype *part = type->shape.blocks[i].type;
            if (--part->references == 0) {
                part->link = next;
                next = part;
            }
        }
        free(type->layout);
        free(type);
        type = next;
    }
}
