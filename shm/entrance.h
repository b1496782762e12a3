/* Where a process's senders tell it of work that is in no ring that it polls. An idle poll reads
 * one line, however many ranks there are. Every write here is a read-modify-write, so the owner's
 * exchange synchronises with all senders before it, and not only with the last. */
#pragma once

#include "shm/segment.h"

#include <stdalign.h>

enum { ENTRANCE_WORDS = 2, ENTRANCE_KNOCKS = 64 * ENTRANCE_WORDS };

struct entrance {
    /* Lanes that are a multiple of ENTRANCE_KNOCKS apart share a bit. */
    alignas(LINE_PAIR) _Atomic uint64_t knocks[ENTRANCE_WORDS];
    _Atomic shm_offset newest_letter; /* each letter names the one before it */
};

static inline bool entrance_is_quiet(const struct entrance *entrance)
{
    uint64_t any = atomic_load_explicit(&entrance->newest_letter, memory_order_relaxed);
    for (int word = 0; word < ENTRANCE_WORDS; word++)
        any |= atomic_load_explicit(&entrance->knocks[word], memory_order_relaxed);
    return any == 0;
}

/* Call after writing to the lane's ring. */
static inline void entrance_knock(struct entrance *entrance, unsigned lane)
{
    /* Pairs with the acquire in entrance_take(). */
    atomic_fetch_or_explicit(&entrance->knocks[lane / 64 % ENTRANCE_WORDS],
                             (uint64_t)1 << lane % 64, memory_order_release);
}

/* Adds a finished letter. `earlier` is its field for the letter before it. */
static inline void entrance_post(struct entrance *entrance, shm_offset letter, shm_offset *earlier)
{
    shm_offset newest = atomic_load_explicit(&entrance->newest_letter, memory_order_relaxed);
    /* Pairs with the acquire in entrance_take(). */
    do
        *earlier = newest;
    while (!atomic_compare_exchange_weak_explicit(&entrance->newest_letter, &newest, letter,
                                                  memory_order_release, memory_order_relaxed));
}

/* The owner empties one word of the entrance. */
static inline uint64_t entrance_take(_Atomic uint64_t *word)
{
    if (!atomic_load_explicit(word, memory_order_relaxed))
        return 0;
    /* Pairs with the releases in entrance_knock() and entrance_post(). */
    return atomic_exchange_explicit(word, 0, memory_order_acquire);
}
