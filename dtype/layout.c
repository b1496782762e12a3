/* Compiles a type from its parts outwards. Neighbouring runs merge, a loop that continues its
 * inner loop absorbs it, and evenly spaced runs become a loop. */
#include "dtype/layout.h"

#include "dtype/parts.h"

#include <stdlib.h>
#include <string.h>

struct counted_loop {
    int64_t count;
    struct loop loop;
};

struct compiler {
    char *output;
    int64_t used, capacity;
    bool failed;
    struct counted_loop *parts; /* by each type's `place` */
};

static void append(struct compiler *compiler, const void *item, size_t bytes)
{
    if (!compiler->failed && compiler->used + (int64_t)bytes > compiler->capacity) {
        compiler->capacity = 2 * (compiler->used + (int64_t)bytes);
        char *output = realloc(compiler->output, (size_t)compiler->capacity);
        compiler->failed = !output;
        compiler->output = output ? output : compiler->output;
    }
    if (compiler->failed)
        return;
    memcpy(compiler->output + compiler->used, item, bytes);
    compiler->used += (int64_t)bytes;
}

static struct counted_loop one_run(int64_t offset, int64_t bytes)
{
    return (struct counted_loop){1, {.offset = offset, .body_bytes = bytes, .kind = BODY_RUN}};
}

static struct counted_loop one_list(enum body_kind kind, int64_t bytes, int64_t items,
                                    int64_t count)
{
    return (struct counted_loop){
        1, {.body_bytes = bytes, .kind = kind, .items = items, .item_count = count}};
}

static struct counted_loop repeat(struct compiler *compiler, struct counted_loop inner,
                                  int64_t count, int64_t stride)
{
    if (count == 1)
        return inner;
    if (inner.count > 1 && inner.count * inner.loop.stride != stride) {
        struct listed_loop item = {0, inner.count * inner.loop.body_bytes, inner.loop};
        inner = one_list(BODY_LOOPS, item.bytes, compiler->used, 1);
        append(compiler, &item, sizeof item);
    }
    if (inner.count == 1)
        inner.loop.stride = stride;
    inner.count *= count;
    if (inner.loop.kind == BODY_RUN && inner.loop.stride == inner.loop.body_bytes)
        return one_run(inner.loop.offset, inner.count * inner.loop.body_bytes);
    return inner;
}

static bool is_empty(const struct dtype_block *block)
{
    return block->count == 0 || block->type->size == 0;
}

static bool has_only_runs(const struct shape *shape)
{
    for (int64_t i = 0; i < shape->block_count; i++) {
        const struct dtype_block *block = &shape->blocks[i];
        if (!is_empty(block) && !(block->count == 1 ? block->type->contiguous : block->type->dense))
            return false;
    }
    return true;
}

static bool are_evenly_spaced(const struct listed_run *runs, int64_t count)
{
    for (int64_t i = 1; i < count; i++)
        if (runs[i + 1].position - runs[i].position != runs[1].position ||
            runs[i].offset - runs[i - 1].offset != runs[1].offset - runs[0].offset)
            return false;
    return true;
}

static struct counted_loop compile_runs(struct compiler *compiler, const struct shape *shape)
{
    int64_t items = compiler->used;
    int64_t count = 0;
    int64_t position = 0;
    int64_t end = 0;
    for (int64_t i = 0; i < shape->block_count; i++) {
        const struct dtype_block *block = &shape->blocks[i];
        if (is_empty(block))
            continue;
        struct listed_run run = {position,
                                 block->offset * shape_unit(shape) + block->type->true_lb};
        if (count == 0 || run.offset != end) {
            append(compiler, &run, sizeof run);
            count++;
        }
        position += block->count * block->type->size;
        end = run.offset + block->count * block->type->size;
    }
    append(compiler, &(struct listed_run){position, end}, sizeof(struct listed_run));

    if (compiler->failed)
        return one_run(0, position);
    const struct listed_run *runs = (const struct listed_run *)(compiler->output + items);
    if (!are_evenly_spaced(runs, count))
        return one_list(BODY_RUNS, position, items, count);
    compiler->used = items;
    return repeat(compiler, one_run(runs[0].offset, runs[1].position), count,
                  runs[1].offset - runs[0].offset);
}

static struct counted_loop compile_loops(struct compiler *compiler, const struct shape *shape)
{
    /* Compiling a block may append to the output, so the list is gathered apart. */
    struct listed_loop *items = calloc((size_t)shape->block_count, sizeof *items);
    struct counted_loop last = one_run(0, 1);
    compiler->failed |= !items;
    int64_t count = 0;
    int64_t position = 0;
    for (int64_t i = 0; items && i < shape->block_count; i++) {
        const struct dtype_block *block = &shape->blocks[i];
        if (is_empty(block))
            continue;
        last = repeat(compiler, compiler->parts[block->type->place], block->count,
                      block->type->extent);
        last.loop.offset += block->offset * shape_unit(shape);
        items[count] = (struct listed_loop){position, block->count * block->type->size, last.loop};
        position += items[count++].bytes;
    }
    if (count > 1) {
        last = one_list(BODY_LOOPS, position, compiler->used, count);
        append(compiler, items, (size_t)count * sizeof *items);
    }
    free(items);
    return last;
}

static struct counted_loop compile_part(struct compiler *compiler, const struct dtype *type)
{
    if (type->contiguous)
        return one_run(type->true_lb, type->size);
    const struct shape *shape = &type->shape;
    struct counted_loop blocks =
        has_only_runs(shape) ? compile_runs(compiler, shape) : compile_loops(compiler, shape);
    if (shape->repeat == 1)
        return blocks;
    return repeat(compiler, blocks, shape->repeat, shape->stride * shape_unit(shape));
}

static struct loop compile_root(struct compiler *compiler, struct dtype *type)
{
    if (type->dense || type->size == 0)
        return one_run(type->true_lb, INT64_MAX).loop;

    int64_t count;
    struct dtype **parts = dtype_list_parts(type, &count);
    compiler->parts = parts ? calloc((size_t)count, sizeof *compiler->parts) : NULL;
    struct loop root = {0};
    if (compiler->parts) {
        for (int64_t i = 0; i < count; i++)
            compiler->parts[i] = compile_part(compiler, parts[i]);
        /* A loop does not know its count, so one for two elements serves any number. */
        root = repeat(compiler, compiler->parts[count - 1], 2, type->extent).loop;
    }
    compiler->failed |= !compiler->parts;
    free(compiler->parts);
    free(parts);
    return root;
}

bool dtype_compile(struct dtype *type)
{
    if (type->layout)
        return true;
    struct compiler compiler = {0};
    append(&compiler, &(struct layout){0}, sizeof(struct layout));
    struct loop root = compile_root(&compiler, type);
    type->layout = compiler.failed ? NULL : realloc(compiler.output, (size_t)compiler.used);
    if (!type->layout) {
        free(compiler.output);
        return false;
    }
    *type->layout = (struct layout){compiler.used, root};
    return true;
}
