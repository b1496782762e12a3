#include "lib/collective/cache.h"

struct run_cache run_cache;

/* The cache holds no datatype, so another may come to lie at the same address. */
static uint64_t key_with_type(uint64_t key, const struct dtype *type)
{
    if (type->name)
        return key;
    key = key_with(key, (uint64_t)type->size,
                   (uint64_t)type->element.bytes << 2 | type->contiguous << 1 | type->dense);
    key = key_with(key, (uint64_t)type->lb, (uint64_t)type->extent);
    return key_with(key, (uint64_t)type->true_lb, (uint64_t)type->true_extent);
}

static uint64_t key_with_side(uint64_t key, const struct coll_args *args,
                              const struct blocks *blocks)
{
    key = key_with(key_with_type(key, blocks->first.type), (uint64_t)blocks->stride, !blocks->list);
    const struct dtype *type = NULL;
    for (int i = 0, count = blocks->list ? blocks_count(args, blocks) : 0; i < count; i++) {
        struct buffer block = blocks->list[i];
        key = key_with(key, (uintptr_t)block.base - blocks_origin(blocks), (uint64_t)block.count);
        if (block.type != type)
            key = key_with_type(key_with(key, 0, (uintptr_t)block.type), block.type);
        type = block.type;
    }
    return key;
}

uint64_t cache_key_of_details(uint64_t key, const struct coll_args *args)
{
    return key_with_side(key_with_side(key, args, &args->send), args, &args->receive);
}

static void evict_first(struct coll_run **bucket)
{
    struct coll_run *run = *bucket;
    *bucket = run->next_idle;
    run_cache.bytes -= run->footprint;
    plan_discard(run);
}

/* The buckets take turns. */
void cache_trim(const struct coll_run *latest)
{
    static unsigned turn;
    if (latest->footprint > CACHE_BYTES)
        evict_first(&run_cache.buckets[latest->key % CACHE_BUCKETS]);
    for (; run_cache.bytes > CACHE_BYTES; turn++)
        while (run_cache.buckets[turn % CACHE_BUCKETS])
            evict_first(&run_cache.buckets[turn % CACHE_BUCKETS]);
}

static void hold_type(struct dtype *type, bool holds)
{
    if (type && holds)
        dtype_retain(type);
    else if (type)
        dtype_release(type);
}

void cache_hold_arguments(const struct coll_run *run, bool holds)
{
    for (const struct flow *flow = run->flows; flow < run->end; flow++) {
        hold_type(flow->step.target.type, holds);
        hold_type(flow->step.source.type, holds);
    }
    const struct reducer *reducer = &run->folding.reducer;
    if (reducer->op) {
        (holds ? object_retain : object_release)(&reducer->op->object);
        (holds ? object_retain : object_release)(&reducer->datatype->object);
    }
}
