#include "lib/race/comb.h"

/* Searches find a comb by its range, so a few pieces that lie far apart are better kept apart. */
enum { MIN_TEETH = 8 };

static int64_t modulo(int64_t number, int64_t divisor)
{
    int64_t rest = number % divisor;
    return rest < 0 ? rest + divisor : rest;
}

struct comb comb_shifted(struct comb comb, int64_t shift)
{
    comb.start += shift;
    comb.end += shift;
    if (comb.teeth.stride)
        comb.teeth.offset = (uint32_t)modulo(comb.teeth.offset + shift, comb.teeth.stride);
    return comb;
}

/* The first bytes of the teeth from `start` up to `end`, or none. */
static struct run first_bytes(struct teeth teeth, int64_t start, int64_t end)
{
    if (teeth.stride) {
        int64_t tooth = start - modulo(start - teeth.offset, teeth.stride);
        if (tooth + teeth.width <= start)
            start = tooth += teeth.stride;
        end = min64(end, tooth + teeth.width);
    }
    return (struct run){start, max64(end - start, 0)};
}

struct run combs_overlap(struct comb a, struct comb b)
{
    bool is_a_coarse = a.teeth.stride >= b.teeth.stride;
    struct teeth coarse = is_a_coarse ? a.teeth : b.teeth, fine = is_a_coarse ? b.teeth : a.teeth;
    int64_t start = max64(a.start, b.start), end = min64(a.end, b.end);
    /* After a tooth that may be cut, the two patterns repeat within so many. */
    int64_t period = fine.stride && coarse.stride % fine.stride ? fine.stride : 1;
    for (int64_t i = 0; i <= period; i++) {
        struct run tooth = first_bytes(coarse, start, end);
        start = tooth.offset + tooth.bytes;
        struct run shared = first_bytes(fine, tooth.offset, start);
        if (tooth.bytes == 0 || shared.bytes > 0)
            return shared;
    }
    return (struct run){0};
}

struct comb progression_take(struct progression *pieces)
{
    int64_t stride = max64(pieces->step, -pieces->step);
    bool has_gaps = stride > pieces->bytes;
    int64_t count =
        has_gaps && (pieces->count < MIN_TEETH || stride > INT32_MAX) ? 1 : pieces->count;
    int64_t last = pieces->first + (count - 1) * pieces->step;
    struct comb comb = {
        .start = min64(pieces->first, last),
        .end = max64(pieces->first, last) + pieces->bytes,
    };
    if (has_gaps && count > 1)
        comb.teeth = (struct teeth){(uint32_t)stride, (uint32_t)pieces->bytes,
                                    (uint32_t)modulo(comb.start, stride)};
    pieces->first = last + pieces->step;
    pieces->count -= count;
    return comb;
}

struct comb_walk comb_walk_start(struct buffer buffer, int64_t bytes, int64_t unit)
{
    struct comb_walk walk = {.bytes = bytes, .unit = unit};
    cursor_open(&walk.cursor, buffer);
    return walk;
}

/* Adds the next piece to the pending ones, if there is one and it goes with them. */
static bool gather_piece(struct comb_walk *walk)
{
    struct progression *pending = &walk->pending;
    struct cursor cursor = walk->cursor;
    if (cursor.position >= walk->bytes || walk->piece_count == MAX_PIECES)
        return false;
    struct run piece = cursor_next_run(&cursor, walk->bytes - cursor.position);
    if (pending->count == 0)
        *pending = (struct progression){.first = piece.offset, .bytes = piece.bytes};
    if (pending->count == 1)
        pending->step = piece.offset - pending->first;
    if (piece.bytes != pending->bytes || (pending->count == 1 && pending->step % walk->unit != 0) ||
        piece.offset != pending->first + pending->count * pending->step)
        return false;
    pending->count++;
    walk->piece_count++;
    walk->cursor = cursor;
    return true;
}

bool comb_walk_next(struct comb_walk *walk, struct comb *comb)
{
    if (walk->pending.count == 0)
        while (gather_piece(walk))
            continue;
    if (walk->pending.count == 0)
        return false;
    *comb = progression_take(&walk->pending);
    return true;
}
