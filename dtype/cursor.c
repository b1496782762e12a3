/* Walking a layout. Addresses are integers, because a base may be MPI_BOTTOM. */
#include "dtype/cursor.h"

#include "dtype/strided.h"
#include "shm/memcheck.h"

#include <stdlib.h>

enum {
    /* An array of small structures is moved member by member, this many structures at a time. */
    TILE_BODIES = 64,
    LONGEST_TILED_BODY = 256,
    FEWEST_TILED_BODIES = 4,
    /* Rows that are a multiple of this apart fall into so few sets of a cache that a column evicts
     * itself. The columns of such a matrix are moved row by row, several at a time. */
    ALIASING_STRIDE = KIB,
    TILE_COLUMNS = 8,
    PREFETCH_ROWS_AHEAD = 8,
};

struct mover {
    const struct layout *layout;
    enum direction direction;
    char *packed;
};

/* The last item that starts at or before `position`. Both kinds of item open with theirs. */
static const void *find_item(const struct layout *layout, const struct loop *loop, int64_t position)
{
    size_t bytes = loop->kind == BODY_RUNS ? sizeof(struct listed_run) : sizeof(struct listed_loop);
    const char *item = loop_items(layout, loop);
    for (int64_t count = position == 0 ? 1 : loop->item_count; count > 1; count -= count / 2)
        if (*(const int64_t *)(item + count / 2 * bytes) <= position)
            item += count / 2 * bytes;
    return item;
}

/* Lists of single numbers are the commonest, and the ones with the most runs. */
static ALWAYS_INLINE void move_run(enum direction direction, char *packed, uintptr_t memory,
                                   int64_t bytes)
{
    char *to = direction == PACKING ? packed : (char *)memory;
    const char *from = direction == PACKING ? (char *)memory : packed;
    if (bytes == sizeof(double))
        memcpy(to, from, sizeof(double));
    else
        copy_bytes(to, from, (size_t)bytes);
}

/* Moves one run of each of `count` bodies. */
static void move_column(const struct mover *mover, const struct loop *loop, char *packed,
                        uintptr_t memory, int64_t bytes, int64_t count)
{
    if (mover->direction == PACKING)
        copy_strided(packed, loop->body_bytes, (char *)memory, loop->stride, bytes, count);
    else
        copy_strided((char *)memory, loop->stride, packed, loop->body_bytes, bytes, count);
}

/* Only the first and the last run may be cut. */
static ALWAYS_INLINE void move_runs(enum direction direction, char *packed,
                                    const struct listed_run *run, uintptr_t memory,
                                    int64_t position, int64_t end)
{
    uintptr_t start = memory + run->offset + (position - run->position);
    for (int64_t next; (next = run[1].position) < end; start = memory + (++run)->offset) {
        move_run(direction, packed, start, next - position);
        packed += next - position;
        position = next;
    }
    move_run(direction, packed, start, end - position);
}

static void move_loop(struct mover *mover, const struct loop *loop, uintptr_t memory,
                      int64_t position, int64_t bytes);

/* Moves the bytes from `position` to `end` of the body at `memory`. */
static void move_body(struct mover *mover, const struct loop *loop, uintptr_t memory,
                      int64_t position, int64_t end)
{
    if (loop->kind == BODY_LOOPS) {
        for (const struct listed_loop *item = find_item(mover->layout, loop, position);
             position < end; item++) {
            int64_t bytes = min64(item->position + item->bytes, end) - position;
            move_loop(mover, &item->loop, memory, position - item->position, bytes);
            position += bytes;
        }
        return;
    }
    char *packed = mover->packed;
    mover->packed += end - position;
    if (loop->kind == BODY_RUN)
        move_run(mover->direction, packed, memory + position, end - position);
    else if (mover->direction == PACKING)
        move_runs(PACKING, packed, find_item(mover->layout, loop, position), memory, position, end);
    else
        move_runs(UNPACKING, packed, find_item(mover->layout, loop, position), memory, position,
                  end);
}

/* Moves `count` bodies run by run. Each is a list of runs, or else `inner` repeats one. */
static void move_tile(struct mover *mover, const struct loop *loop, const struct loop *inner,
                      uintptr_t memory, int64_t count)
{
    const struct listed_run *runs = loop_items(mover->layout, loop);
    for (int64_t i = 0, position = 0, bytes; position < loop->body_bytes; i++, position += bytes) {
        uintptr_t start = memory + (inner ? inner->offset + i * inner->stride : runs[i].offset);
        bytes = inner ? inner->body_bytes : runs[i + 1].position - position;
        if (inner)
            __builtin_prefetch((void *)(start + PREFETCH_ROWS_AHEAD * (uintptr_t)inner->stride));
        move_column(mover, loop, mover->packed + position, start, bytes, count);
    }
    mover->packed += count * loop->body_bytes;
}

/* The loop that is all of the body, if it repeats one run; or else NULL. */
static const struct loop *inner_loop(const struct layout *layout, const struct loop *loop)
{
    const struct listed_loop *item = loop_items(layout, loop);
    bool has_one_loop = loop->kind == BODY_LOOPS && loop->item_count == 1;
    return has_one_loop && item->loop.kind == BODY_RUN ? &item->loop : NULL;
}

static void move_bodies(struct mover *mover, const struct loop *loop, uintptr_t memory,
                        int64_t count)
{
    const struct loop *inner = inner_loop(mover->layout, loop);
    bool are_small = (inner || loop->kind == BODY_RUNS) && loop->body_bytes <= LONGEST_TILED_BODY;
    bool are_columns =
        inner && llabs(loop->stride) < CACHE_LINE && inner->stride % ALIASING_STRIDE == 0;
    if (loop->kind == BODY_RUN) {
        move_column(mover, loop, mover->packed, memory, loop->body_bytes, count);
        mover->packed += count * loop->body_bytes;
    } else if ((are_small || are_columns) && count >= FEWEST_TILED_BODIES) {
        int64_t tile = are_small ? TILE_BODIES : TILE_COLUMNS;
        for (int64_t i = 0; i < count; i += tile)
            move_tile(mover, loop, inner, memory + i * loop->stride, min64(tile, count - i));
    } else {
        for (int64_t i = 0; i < count; i++)
            move_body(mover, loop, memory + i * loop->stride, 0, loop->body_bytes);
    }
}

/* Moves the rest of a body that was begun, then whole bodies, then the start of one more. */
static void move_loop(struct mover *mover, const struct loop *loop, uintptr_t memory,
                      int64_t position, int64_t bytes)
{
    memory += loop->offset;
    if (position >= loop->body_bytes) {
        memory += position / loop->body_bytes * loop->stride;
        position %= loop->body_bytes;
    }
    if (position > 0) {
        int64_t rest = min64(bytes, loop->body_bytes - position);
        move_body(mover, loop, memory, position, position + rest);
        memory += loop->stride;
        bytes -= rest;
    }
    if (bytes > loop->body_bytes) {
        int64_t count = bytes / loop->body_bytes;
        move_bodies(mover, loop, memory, count);
        memory += count * loop->stride;
        bytes -= count * loop->body_bytes;
    }
    if (bytes > 0)
        move_body(mover, loop, memory, 0, bytes);
}

void cursor_move_scattered(const struct cursor *cursor, enum direction direction, void *packed,
                           int64_t bytes)
{
    struct mover mover = {cursor->layout, direction, packed};
    if (bytes > 0)
        move_loop(&mover, &cursor->layout->root, cursor->base, cursor->position, bytes);
}

/* The rest of the run that holds the byte at `position`. */
static struct run run_at(const struct layout *layout, int64_t position)
{
    int64_t offset = 0;
    for (const struct loop *loop = &layout->root;;) {
        offset += loop->offset + position / loop->body_bytes * loop->stride;
        position %= loop->body_bytes;
        if (loop->kind == BODY_RUN)
            return (struct run){offset + position, loop->body_bytes - position};
        if (loop->kind == BODY_RUNS) {
            const struct listed_run *run = find_item(layout, loop, position);
            return (struct run){offset + run->offset + (position - run->position),
                                run[1].position - position};
        }
        const struct listed_loop *item = find_item(layout, loop, position);
        position -= item->position;
        loop = &item->loop;
    }
}

struct run cursor_next_run(struct cursor *cursor, int64_t limit)
{
    struct run run = cursor->layout ? run_at(cursor->layout, cursor->position)
                                    : (struct run){cursor->position, limit};
    run = (struct run){(int64_t)(cursor->base + run.offset), min64(run.bytes, limit)};
    cursor->position += run.bytes;
    return run;
}

static void hand_over_staged(struct cursor *cursor, struct handover *handover, char *packed,
                             int64_t bytes)
{
    _Alignas(CACHE_LINE) char staging[2 * STAGING_BYTES];
    for (int64_t done = 0; done < bytes; done += sizeof staging) {
        int64_t part = min64(bytes - done, sizeof staging);
        cursor_pack(cursor, staging, part);
        hand_over(handover, packed + done, staging, (size_t)part);
    }
}

void cursor_hand_over_long(struct cursor *cursor, struct handover *handover, char *packed,
                           int64_t bytes)
{
    if (!cursor->layout) {
        hand_over(handover, packed, cursor_dense_next(cursor), (size_t)bytes);
        cursor->position += bytes;
    } else if (handover_allows_own_stores(handover)) {
        /* Each small store would otherwise wait its turn for a line of the other core's. */
        for (int64_t line = 0; line < bytes; line += CACHE_LINE)
            prefetch_for_writing(packed + line);
        cursor_pack(cursor, packed, bytes);
        memcheck_mark_set(packed, (size_t)bytes);
    } else {
        hand_over_staged(cursor, handover, packed, bytes);
    }
}

void cursor_copy(struct cursor *to, struct cursor *from, int64_t bytes)
{
    if (!to->layout) {
        cursor_pack(from, cursor_dense_next(to), bytes);
        to->position += bytes;
    } else if (!from->layout) {
        cursor_unpack(to, cursor_dense_next(from), bytes);
        from->position += bytes;
    } else {
        _Alignas(CACHE_LINE) char staging[STAGING_BYTES];
        for (; bytes > 0; bytes -= STAGING_BYTES) {
            cursor_pack(from, staging, min64(bytes, STAGING_BYTES));
            cursor_unpack(to, staging, min64(bytes, STAGING_BYTES));
        }
    }
}

void buffer_copy(struct buffer to, struct buffer from)
{
    struct cursor writer;
    struct cursor reader;
    cursor_open(&writer, to);
    cursor_open(&reader, from);
    cursor_copy(&writer, &reader, min64(buffer_bytes(to), buffer_bytes(from)));
}
