/* A lock-free ring of variable-length records, for one writer and one reader.
 *
 * A record starts on a cache line with a mark that is its position plus one, so the reader polls
 * the very line that holds a short record, and neither side needs an atomic read-modify-write.
 * A record that reaches the end runs on into slack behind the last cell instead of wrapping. */
#pragma once

#include "shm/memcheck.h"

#include <stdalign.h>
#include <stdatomic.h>

enum { RING_CELL = CACHE_LINE, RING_CELLS_AHEAD = 20 };

struct ring_record {
    _Atomic uint32_t mark;
    uint16_t bytes; /* this header included */
    uint16_t kind;  /* the user's */
};

/* The shared part. All zeros but for `cell_count` is an empty ring. */
struct ring {
    uint32_t cell_count;    /* a power of two */
    _Atomic uint32_t notes; /* from the reader to the writer; the user's, and rarely written */
    alignas(LINE_PAIR) _Atomic uint32_t consumed;
    alignas(LINE_PAIR) char cells[];
};

struct ring_writer {
    struct ring *ring;
    uint32_t mask;
    uint32_t position;
    uint32_t consumed; /* as last seen: reading the real one costs a cache miss */
};

struct ring_reader {
    struct ring *ring;
    uint32_t mask;
    uint32_t position;
};

static inline uint32_t ring_cells_for(size_t bytes)
{
    return (uint32_t)((bytes + RING_CELL - 1) / RING_CELL);
}

static inline size_t ring_longest_record(uint32_t cell_count)
{
    return (size_t)min64((int64_t)cell_count / 4 * RING_CELL, 8 * (int64_t)KIB);
}

static inline size_t ring_footprint(uint32_t cell_count)
{
    return sizeof(struct ring) + (size_t)cell_count * RING_CELL + ring_longest_record(cell_count);
}

static inline void *ring_cell(struct ring *ring, uint32_t index)
{
    return ring->cells + (size_t)index * RING_CELL;
}

/* `ring` is ring_footprint() zeroed bytes. */
static inline struct ring_writer ring_start_writing(struct ring *ring, uint32_t cell_count)
{
    INVARIANT(cell_count >= 4 && (cell_count & (cell_count - 1)) == 0);
    ring->cell_count = cell_count;
    return (struct ring_writer){.ring = ring, .mask = cell_count - 1};
}

/* Goes on from where any earlier reader stopped. */
static inline struct ring_reader ring_start_reading(struct ring *ring)
{
    /* Whatever handed the ring over has ordered that reader's store before this. */
    uint32_t position = atomic_load_explicit(&ring->consumed, memory_order_relaxed);
    return (struct ring_reader){ring, ring->cell_count - 1, position};
}

/* The cells that the reader has yet to consume. */
static inline uint32_t ring_cells_in_use(struct ring_writer *writer)
{
    /* Pairs with the release in ring_consume(): the reader is done with those cells. */
    writer->consumed = atomic_load_explicit(&writer->ring->consumed, memory_order_acquire);
    INVARIANT(writer->position - writer->consumed <= writer->mask + 1);
    return writer->position - writer->consumed;
}

/* One cell always stays free, so that a full ring can still take a last one-cell record. */
static inline bool ring_has_room(struct ring_writer *writer, size_t bytes)
{
    uint32_t cells = ring_cells_for(bytes);
    if (likely(writer->position - writer->consumed + cells <= writer->mask))
        return true;
    return ring_cells_in_use(writer) + cells <= writer->mask;
}

/* Where the next record goes. Check for room first, and fill it before ring_commit(). */
static inline void *ring_reserve(struct ring_writer *writer)
{
    return ring_cell(writer->ring, writer->position & writer->mask);
}

static inline void ring_commit(struct ring_writer *writer, uint16_t kind, size_t bytes)
{
    struct ring_record *record = ring_reserve(writer);
    uint32_t mark = writer->position + 1;
    uint32_t start = writer->position;
    writer->position += ring_cells_for(bytes);
    INVARIANT(bytes >= sizeof *record && bytes <= ring_longest_record(writer->mask + 1));
    INVARIANT(writer->position - writer->ring->consumed <= writer->mask + (bytes <= RING_CELL));
    memcheck_mark_set(record, bytes);

    /* The reader polls the following cell next. Old payload there must not pass for its mark.
     * The release below publishes the correction. */
    struct ring_record *next = ring_reserve(writer);
    if (unlikely(atomic_load_explicit(&next->mark, memory_order_relaxed) == writer->position + 1))
        atomic_store_explicit(&next->mark, writer->position, memory_order_relaxed);

    record->bytes = (uint16_t)bytes;
    record->kind = kind;
    /* Pairs with the acquire in ring_peek(). */
    atomic_store_explicit(&record->mark, mark, memory_order_release);

    /* Fetching cells back from the reader now keeps later records from waiting for them. */
    if (bytes <= RING_CELLS_AHEAD * RING_CELL)
        for (uint32_t cell = start; cell != writer->position; cell++)
            prefetch_for_writing(ring_cell(writer->ring, (cell + RING_CELLS_AHEAD) & writer->mask));
}

/* The oldest record, or NULL. It stays valid until ring_consume(). */
static inline const struct ring_record *ring_peek(const struct ring_reader *reader)
{
    struct ring_record *record = ring_cell(reader->ring, reader->position & reader->mask);
    /* Pairs with the release in ring_commit(). */
    uint32_t mark = atomic_load_explicit(&record->mark, memory_order_acquire);
    return mark == reader->position + 1 ? record : NULL;
}

static inline void ring_consume(struct ring_reader *reader, const struct ring_record *record)
{
    INVARIANT(record == ring_peek(reader) && record->bytes >= sizeof *record);
    reader->position += ring_cells_for(record->bytes);
    /* Pairs with the acquire in ring_cells_in_use(). */
    atomic_store_explicit(&reader->ring->consumed, reader->position, memory_order_release);
}
