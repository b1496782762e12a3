/* A bitmap of the bytes in a window that some rank has written. Several ranks mark it at once.
 * The marks are relaxed: leave_window() in staging.c publishes them. */
#pragma once

#include "shm/base/base.h"

enum { COVERAGE_WORD_BITS = 64 };

/* Collects the marks that fall in one word, so that short runs share one atomic operation. */
struct coverage_pen {
    uint64_t *words;
    int64_t index;
    uint64_t marks;
};

/* Call after the last coverage_mark(). */
static inline void coverage_lift(struct coverage_pen *pen)
{
    if (pen->marks)
        __atomic_fetch_or(&pen->words[pen->index], pen->marks, __ATOMIC_RELAXED);
    pen->marks = 0;
}

static inline void coverage_mark_word(struct coverage_pen *pen, int64_t index, uint64_t marks)
{
    if (marks == UINT64_MAX) {
        __atomic_store_n(&pen->words[index], marks, __ATOMIC_RELAXED);
        return;
    }
    if (index != pen->index)
        coverage_lift(pen);
    pen->index = index;
    pen->marks |= marks;
}

/* Marks the bytes from `first` to `last`, both included. */
static inline void coverage_mark(struct coverage_pen *pen, uint64_t first, uint64_t last)
{
    int64_t index = (int64_t)(first / COVERAGE_WORD_BITS);
    uint64_t marks = UINT64_MAX << first % COVERAGE_WORD_BITS;
    for (; index < (int64_t)(last / COVERAGE_WORD_BITS); index++) {
        coverage_mark_word(pen, index, marks);
        marks = UINT64_MAX;
    }
    coverage_mark_word(pen, index, marks & UINT64_MAX >> ~last % COVERAGE_WORD_BITS);
}

/* The first byte from `start` on that is `marked` or not, or else `end`, a multiple of 64. */
static inline int64_t coverage_find(const uint64_t *words, int64_t start, int64_t end, bool marked)
{
    while (start < end) {
        uint64_t word = words[start / COVERAGE_WORD_BITS];
        uint64_t hits = (marked ? word : ~word) >> start % COVERAGE_WORD_BITS;
        if (hits)
            return start + __builtin_ctzll(hits);
        start = (start | (COVERAGE_WORD_BITS - 1)) + 1;
    }
    return end;
}
