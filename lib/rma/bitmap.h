/* A set of a window's ranks, as an array of words with a bit for each. All zeros is empty. */
#pragma once

#include "shm/base/base.h"

#include <stdatomic.h>

typedef _Atomic uint64_t bitmap;

static inline size_t bitmap_words(int size)
{
    return (size_t)size / 64 + 1;
}

static inline bool bitmap_has(const bitmap *set, unsigned rank)
{
    return atomic_load(&set[rank / 64]) >> rank % 64 & 1;
}

/* Returns whether the rank is new. */
static inline bool bitmap_add(bitmap *set, unsigned rank)
{
    if (likely(bitmap_has(set, rank)))
        return false;
    atomic_fetch_or(&set[rank / 64], (uint64_t)1 << rank % 64);
    return true;
}

static inline void bitmap_remove(bitmap *set, unsigned rank)
{
    atomic_fetch_and(&set[rank / 64], ~((uint64_t)1 << rank % 64));
}

/* The lowest member from `rank` on, or -1. */
static inline int bitmap_next(const bitmap *set, int size, int rank)
{
    for (; rank < size; rank += 64 - rank % 64) {
        uint64_t rest = atomic_load(&set[rank / 64]) >> rank % 64;
        if (rest)
            return rank + __builtin_ctzll(rest);
    }
    return -1;
}

#define BITMAP_FOR_EACH(rank, set, size)                                                           \
    for (int rank = -1; ((rank) = bitmap_next(set, size, (rank) + 1)) >= 0;)
