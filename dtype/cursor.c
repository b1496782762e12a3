/* Walking a layout. Addresses are integers, because a base may be MPI_BOTTOM. */
#include "dtype/cursor.h"

#include "dtype/strided.h"
#include "shm/memcheck.h"

enum {
    /* An array of small structures is moved member by member, this many structures at a time. */
    TILE_BODIES = 64,
    LONGEST_TILED_BODY = 256,
    FEWEST_TILED_BODIES = 4,
};

struct mover {
    const struct layout *layout;
    enum direction direction;
    char *packed;
};

/* The last item that starts at or before `position`. Both kinds of item open with theirs. */
static int64_t find_item(const void *items, size_t item_bytes, int64_t count, int64_t position)
{
    int64_t low = 0;
    int64_t high = position == 0 ? 1 : count;
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        if (*(const int64_t *)((const char *)items + middle * item_bytes) <= position)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static const struct listed_run *find_run(const struct layout *layout, const struct loop *loop,
                                         int64_t position)
{
    const struct listed_run *runs = loop_items(layout, loop);
    return runs + find_item(runs, sizeof *runs, loop->item_count, position);
}

static const struct listed_loop *find_loop(const struct layout *layout, const struct loop *loop,
                                           int64_t position)
{
    const struct listed_loop *loops = loop_items(layout, loop);
    return loops + find_item(loops, sizeof *loops, loop->item_count, position);
}

static inline void move_run(enum direction direction, char *packed, uintptr_t memory, int64_t bytes)
{
    if (direction == PACKING)
        copy_bytes(packed, (const char *)memory, (size_t)bytes);
    else
        copy_bytes((char *)memory, packed, (size_t)bytes);
}

/* Moves one run of each of `count` bodies. */
static void move_column(const struct mover *mover, const struct loop *loop, uintptr_t memory,
                        struct listed_run run, int64_t bytes, int64_t count)
{
    char *packed = mover->packed + run.position;
    char *scattered = (char *)(memory + run.offset);
    if (mover->direction == PACKING)
        copy_strided(packed, loop->body_bytes, scattered, loop->stride, bytes, count);
    else
        copy_strided(scattered, loop->stride, packed, loop->body_bytes, bytes, count);
}

static void move_runs(struct mover *mover, const struct listed_run *run, uintptr_t memory,
                      int64_t position, int64_t end)
{
    enum direction direction = mover->direction;
    char *packed = mover->packed;
    for (int64_t skipped = position - run->position; position < end; run++, skipped = 0) {
        int64_t bytes = min64(run[1].position, end) - position;
        move_run(direction, packed, memory + run->offset + skipped, bytes);
        packed += bytes;
        position += bytes;
    }
    mover->packed = packed;
}

static void move_loop(struct mover *mover, const struct loop *loop, uintptr_t memory,
                      int64_t position, int64_t bytes);

/* Moves the bytes from `position` to `end` of the body at `memory`. */
static void move_body(struct mover *mover, const struct loop *loop, uintptr_t memory,
                      int64_t position, int64_t end)
{
    if (loop->kind == BODY_RUN) {
        move_run(mover->direction, mover->packed, memory + position, end - position);
        mover->packed += end - position;
    } else if (loop->kind == BODY_RUNS) {
        move_runs(mover, find_run(mover->layout, loop, position), memory, position, end);
    } else {
        for (const struct listed_loop *item = find_loop(mover->layout, loop, position);
             position < end; item++) {
            int64_t bytes = min64(item->position + item->bytes, end) - position;
            move_loop(mover, &item->loop, memory, position - item->position, bytes);
            position += bytes;
        }
    }
}

static void move_tiles(struct mover *mover, const struct loop *loop, uintptr_t memory,
                       int64_t count)
{
    const struct listed_run *runs = loop_items(mover->layout, loop);
    for (int64_t first = 0; first < count; first += TILE_BODIES) {
        int64_t bodies = min64(TILE_BODIES, count - first);
        for (int64_t i = 0; i < loop->item_count; i++)
            move_column(mover, loop, memory + first * loop->stride, runs[i],
                        runs[i + 1].position - runs[i].position, bodies);
        mover->packed += bodies * loop->body_bytes;
    }
}

static void move_bodies(struct mover *mover, const struct loop *loop, uintptr_t memory,
                        int64_t count)
{
    if (loop->kind == BODY_RUN) {
        move_column(mover, loop, memory, (struct listed_run){0, 0}, loop->body_bytes, count);
        mover->packed += count * loop->body_bytes;
    } else if (loop->kind == BODY_RUNS && loop->body_bytes <= LONGEST_TILED_BODY &&
               count >= FEWEST_TILED_BODIES) {
        move_tiles(mover, loop, memory, count);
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
            const struct listed_run *run = find_run(layout, loop, position);
            return (struct run){offset + run->offset + (position - run->position),
                                run[1].position - position};
        }
        const struct listed_loop *item = find_loop(layout, loop, position);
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
