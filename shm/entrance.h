/* Where a process's senders tell it of work that is in no ring that it polls: a set of ready lanes,
 * and a stack of datagrams. An idle poll reads one line, however many ranks there are. Every write
 * here is a read-modify-write, so the owner's exchange synchronises with all senders before it. */
#pragma once

#include "shm/segment.h"

#include <stdalign.h>

enum { ENTRANCE_WORDS = 2, ENTRANCE_BITS = 64 * ENTRANCE_WORDS };

struct entrance {
    /* Lanes that are a multiple of ENTRANCE_BITS apart share a bit. */
    alignas(LINE_PAIR) _Atomic uint64_t ready[ENTRANCE_WORDS];
    _Atomic shm_offset newest_datagram; /* each datagram names the one before it */
};

static inline bool entrance_is_quiet(const struct entrance *entrance)
{
    uint64_t any = atomic_load_explicit(&entrance->newest_datagram, memory_order_relaxed);
    for (int word = 0; word < ENTRANCE_WORDS; word++)
        any |= atomic_load_explicit(&entrance->ready[word], memory_order_relaxed);
    return any == 0;
}

/* Call after writing to the lane's ring. */
static inline void entrance_mark_ready(struct entrance *entrance, int lane)
{
    INVARIANT(lane >= 0);
    /* Pairs with the acquire in entrance_take(). */
    atomic_fetch_or_explicit(&entrance->ready[lane / 64 % ENTRANCE_WORDS], (uint64_t)1 << lane % 64,
                             memory_order_release);
}

/* Adds a finished datagram. `earlier` is its field for the datagram before it. */
static inline void entrance_post(struct entrance *entrance, shm_offset datagram,
                                 shm_offset *earlier)
{
    shm_offset newest = atomic_load_explicit(&entrance->newest_datagram, memory_order_relaxed);
    /* Pairs with the acquire in entrance_take(). */
    do {
        INVARIANT(datagram != 0 && datagram != newest);
        *earlier = newest;
    } while (!atomic_compare_exchange_weak_explicit(&entrance->newest_datagram, &newest, datagram,
                                                    memory_order_release, memory_order_relaxed));
}

/* The owner empties one word of the entrance. */
static inline uint64_t entrance_take(_Atomic uint64_t *word)
{
    if (!atomic_load_explicit(word, memory_order_relaxed))
        return 0;
    /* Pairs with the releases in entrance_mark_ready() and entrance_post(). */
    return atomic_exchange_explicit(word, 0, memory_order_acquire);
}
