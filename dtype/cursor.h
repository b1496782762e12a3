/* A cursor walks a buffer's bytes in type-map order, and can stop and resume at any byte.
 *
 * It is only a position: each move finds its place in the layout anew. So it may be copied, owns
 * nothing, and goes on past the buffer's count for as long as it is asked to. */
#pragma once

#include "dtype/layout.h"
#include "shm/handover.h"

struct cursor {
    uintptr_t base;              /* of a dense buffer, its first byte */
    int64_t position;            /* counts packed bytes */
    const struct layout *layout; /* NULL for a dense buffer */
};

static inline void cursor_open_layout(struct cursor *cursor, const void *base,
                                      const struct layout *layout)
{
    *cursor = (struct cursor){(uintptr_t)base, 0, layout};
}

static inline void cursor_open(struct cursor *cursor, struct buffer buffer)
{
    if (likely(buffer_is_dense(buffer)))
        cursor_open_layout(cursor, buffer_start(buffer), NULL);
    else
        cursor_open_layout(cursor, buffer.base, dtype_layout(buffer.type));
}

static inline void cursor_seek(struct cursor *cursor, int64_t position)
{
    cursor->position = position;
}

/* The next byte of a dense buffer. */
static inline char *cursor_dense_next(const struct cursor *cursor)
{
    return (char *)(cursor->base + (uintptr_t)cursor->position);
}

enum direction { PACKING, UNPACKING };
void cursor_move_scattered(const struct cursor *cursor, enum direction direction, void *packed,
                           int64_t bytes);

/* These move the next `bytes` bytes, which must not be more than are left. */
static inline void cursor_pack(struct cursor *cursor, void *packed, int64_t bytes)
{
    if (likely(!cursor->layout))
        copy_bytes(packed, cursor_dense_next(cursor), (size_t)bytes);
    else
        cursor_move_scattered(cursor, PACKING, packed, bytes);
    cursor->position += bytes;
}

static inline void cursor_unpack(struct cursor *cursor, const void *packed, int64_t bytes)
{
    if (likely(!cursor->layout))
        copy_bytes(cursor_dense_next(cursor), packed, (size_t)bytes);
    else
        cursor_move_scattered(cursor, UNPACKING, (void *)packed, bytes);
    cursor->position += bytes;
}

/* What is packed at a time between two scattered buffers. It stays in the first-level cache. */
enum { STAGING_BYTES = 4 * KIB };

void cursor_hand_over_long(struct cursor *cursor, struct handover *handover, char *packed,
                           int64_t bytes);

/* As cursor_pack(), into memory that another core is to read. */
static inline void cursor_hand_over(struct cursor *cursor, struct handover *handover, void *packed,
                                    int64_t bytes)
{
    if (bytes >= SHORTEST_HANDOVER)
        cursor_hand_over_long(cursor, handover, packed, bytes);
    else
        cursor_pack(cursor, packed, bytes);
}

void cursor_copy(struct cursor *to, struct cursor *from, int64_t bytes);

/* Passes the next run of at most `limit` bytes, and touches no memory. Its offset is an address,
 * or a displacement if the base is NULL. The run after it may happen to be its neighbour. */
struct run cursor_next_run(struct cursor *cursor, int64_t limit);

/* Packs a whole buffer. */
static inline void buffer_pack(void *packed, struct buffer buffer)
{
    struct cursor cursor;
    cursor_open(&cursor, buffer);
    cursor_pack(&cursor, packed, buffer_bytes(buffer));
}

/* Copies as many bytes as both buffers hold, whatever their types. They must not overlap. */
void buffer_copy(struct buffer to, struct buffer from);
