/* Makes runs, and keeps the latest for calls that differ only in where their buffers are. One cache
 * serves all communicators, so a new one finds the schedules of others of its shape. */
#pragma once

#include "coll/choice/catalog.h"
#include "lib/collective/run.h"

enum { CACHE_SETS = 64, CACHE_WAYS = 4 };

extern struct coll_run *cached_runs[CACHE_SETS][CACHE_WAYS] HIDDEN;

/* Adds two words to a key. Like a context, a key is a hash too long to be met twice by chance. */
static inline uint64_t key_with(uint64_t key, uint64_t a, uint64_t b)
{
    unsigned __int128 product = (unsigned __int128)(key ^ a) * (b ^ 0x9e3779b97f4a7c15U);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* What the rest of cache_key() does not cover in a v or w form, or for a derived datatype. */
uint64_t cache_key_of_details(const struct coll_args *args);

/* `shape` stands for all that the schedule takes from the communicator. */
static ALWAYS_INLINE uint64_t cache_key(const struct collective *collective, uint64_t shape,
                                        bool has_board)
{
    const struct coll_args *args = &collective->args;
    struct buffer send = args->send.first, receive = args->receive.first;
    if (args->send.list || args->receive.list || args->neighborhood || !send.type->name ||
        !receive.type->name)
        shape += cache_key_of_details(args);
    uint64_t flags = has_board << 2 | args->in_place << 1 | (collective->reducer.kernel != NULL);
    uint64_t key = key_with(shape, (uint64_t)args->root, args->kind << 3 | flags);
    key = key_with(key, (uint64_t)send.count, (uintptr_t)send.type);
    return key_with(key, (uint64_t)receive.count, (uintptr_t)receive.type);
}

/* An idle run for the key, or NULL. */
static inline struct coll_run *cache_find(uint64_t key)
{
    struct coll_run **set = cached_runs[key % CACHE_SETS];
    for (int way = 0; way < CACHE_WAYS; way++)
        if (set[way] && set[way]->key == key && !set[way]->is_busy)
            return set[way];
    return NULL;
}

/* Returns NULL, with an error noted, if there is no memory for scratch. */
struct coll_run *cache_build(const struct collective *collective, const struct algorithm *algorithm,
                             bool has_board, const uint16_t *domains);
void cache_keep(struct coll_run *run, uint64_t key);

/* Where a side's buffers are measured from. */
static inline uintptr_t blocks_origin(const struct blocks *blocks)
{
    return (uintptr_t)blocks->first.base;
}

static inline uintptr_t made_up_origin(enum origin origin)
{
    return (2 * (uintptr_t)origin + 1) << (ORIGIN_SHIFT - 1);
}

void cache_hold_arguments(const struct coll_run *run, bool holds);
void cache_discard(struct coll_run *run);

/* Gives the run to a call, until cache_release(). */
static ALWAYS_INLINE void cache_bind(struct coll_run *run, const struct collective *collective)
{
    const struct coll_args *args = &collective->args;
    run->is_busy = true;
    run->comm = collective->comm;
    run->folding.reducer.op = collective->reducer.op;
    run->folding.reducer.datatype = collective->reducer.datatype;
    run->folding.reducer.kernel = collective->reducer.kernel;
    run->shifts[ORIGIN_SEND] = blocks_origin(&args->send) - made_up_origin(ORIGIN_SEND);
    run->shifts[ORIGIN_RECEIVE] = blocks_origin(&args->receive) - made_up_origin(ORIGIN_RECEIVE);
    if (unlikely(run->has_mortal_arguments))
        cache_hold_arguments(run, true);
}

static inline void cache_release(struct coll_run *run)
{
    if (unlikely(run->has_mortal_arguments))
        cache_hold_arguments(run, false);
    run->is_busy = false;
    if (unlikely(!run->is_cached))
        cache_discard(run);
}
