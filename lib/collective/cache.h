/* Keeps the latest runs, for calls that differ only in where their buffers are. One cache serves
 * all communicators, so a new one finds the schedules of others of its shape. */
#pragma once

#include "lib/collective/plan.h"

enum { CACHE_BUCKETS = 256, CACHE_BYTES = 2 * MIB };

/* Only idle runs are in it, with the latest of each bucket first. */
extern struct run_cache {
    int64_t bytes;
    struct coll_run *buckets[CACHE_BUCKETS];
} run_cache HIDDEN;

/* Adds two words to a key. Like a context, a key is a hash too long to be met twice by chance. */
static inline uint64_t key_with(uint64_t key, uint64_t a, uint64_t b)
{
    unsigned __int128 product = (unsigned __int128)(key ^ a) * (b ^ 0x9e3779b97f4a7c15U);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* For blocks of predefined datatypes in a row. `shape` stands for all else that the schedule
 * depends on: the communicator's part, and cache_key_of_details() for other blocks. */
static ALWAYS_INLINE uint64_t cache_key(const struct collective *collective, uint64_t shape,
                                        bool has_board)
{
    const struct coll_args *args = &collective->args;
    struct buffer send = args->send.first, receive = args->receive.first;
    uint64_t flags = has_board << 2 | args->in_place << 1 | (collective->reducer.kernel != NULL);
    uint64_t key = key_with(shape, (uint64_t)args->root, args->kind << 3 | flags);
    key = key_with(key, (uint64_t)send.count, (uintptr_t)send.type);
    if (receive.count == send.count && receive.type == send.type)
        return key;
    return key_with(key, (uint64_t)receive.count, (uintptr_t)receive.type);
}

static ALWAYS_INLINE bool cache_needs_details(const struct coll_args *args)
{
    return args->send.list || args->receive.list || args->kind == COLL_NEIGHBOR ||
           !args->send.first.type->name || !args->receive.first.type->name;
}

uint64_t cache_key_of_details(uint64_t key, const struct coll_args *args);

/* Takes a run out of the cache, or returns NULL. */
static inline struct coll_run *cache_take(uint64_t key)
{
    struct coll_run **link = &run_cache.buckets[key % CACHE_BUCKETS];
    for (struct coll_run *run; (run = *link); link = &run->next_idle) {
        if (likely(run->key == key)) {
            *link = run->next_idle;
            run_cache.bytes -= run->footprint;
            return run;
        }
    }
    return NULL;
}

void cache_hold_arguments(const struct coll_run *run, bool holds);

/* Frees runs until the rest fit, first of all `latest` if it is too large by itself. */
void cache_trim(const struct coll_run *latest);

/* Gives the run to a call, until cache_release(). */
static ALWAYS_INLINE void cache_bind(struct coll_run *run, const struct collective *collective)
{
    const struct coll_args *args = &collective->args;
    run->comm = collective->comm;
    if (coll_is_reduction(args->kind)) {
        run->folding.reducer.op = collective->reducer.op;
        run->folding.reducer.datatype = collective->reducer.datatype;
        run->folding.reducer.kernel = collective->reducer.kernel;
    }
    run->shifts[ORIGIN_SEND] = blocks_origin(&args->send) - made_up_origin(ORIGIN_SEND);
    run->shifts[ORIGIN_RECEIVE] = blocks_origin(&args->receive) - made_up_origin(ORIGIN_RECEIVE);
    if (unlikely(run->has_mortal_arguments))
        cache_hold_arguments(run, true);
}

static inline void cache_release(struct coll_run *run)
{
    if (unlikely(run->has_mortal_arguments))
        cache_hold_arguments(run, false);
    struct coll_run **bucket = &run_cache.buckets[run->key % CACHE_BUCKETS];
    run->next_idle = *bucket;
    *bucket = run;
    run_cache.bytes += run->footprint;
    if (unlikely(run_cache.bytes > CACHE_BYTES))
        cache_trim(run);
}
