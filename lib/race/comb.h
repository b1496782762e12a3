/* A comb is a range of bytes, or evenly spaced teeth within one. A column of a matrix, a field in
 * an array of structures, and what one instruction of an unrolled loop touches are each one comb.
 */
#pragma once

#include "dtype/cursor.h"

/* Each tooth starts at an address that leaves `offset` when divided by `stride`. */
struct teeth {
    uint32_t stride, width, offset; /* all 0 for a whole range */
};

/* Its range may cut the first and the last tooth. */
struct comb {
    int64_t start, end;
    struct teeth teeth;
};

static inline bool teeth_are_equal(struct teeth a, struct teeth b)
{
    return a.stride == b.stride && a.width == b.width && a.offset == b.offset;
}

struct comb comb_shifted(struct comb comb, int64_t shift);

/* The first bytes that both have, or none. */
struct run combs_overlap(struct comb a, struct comb b);

/* So many pieces of one size, each `step` bytes after the one before. */
struct progression {
    int64_t first, step, bytes, count;
};

/* Takes all the pieces, or only the first if they make no comb. */
struct comb progression_take(struct progression *pieces);

/* Goes through a buffer, of which only so many pieces are looked at. */
enum { MAX_PIECES = 64 * 1024 };

struct comb_walk {
    struct cursor cursor;
    int64_t bytes, unit;
    int piece_count;
    struct progression pending;
};

/* For the first `bytes` of the data. Strides will be multiples of `unit`. */
struct comb_walk comb_walk_start(struct buffer buffer, int64_t bytes, int64_t unit);

/* Returns false at the end. */
bool comb_walk_next(struct comb_walk *walk, struct comb *comb);
