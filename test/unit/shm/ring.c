/* The ring keeps records whole and in order, and never mistakes old payload for a mark. */
#include "shm/ring.h"

#include "test/unit/unit.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

enum { CELLS = 16, RECORDS = 5000 };

static struct ring_writer writer;
static struct ring_reader reader;

/* Positions start just below their wrap-around. */
static void open_ring(void)
{
    size_t bytes = (size_t)round_up((int64_t)ring_footprint(CELLS), LINE_PAIR);
    writer = ring_start_writing(memset(aligned_alloc(LINE_PAIR, bytes), 0, bytes), CELLS);
    reader = ring_start_reading(writer.ring);
    writer.position = writer.consumed = reader.position = -(uint32_t)(4 * CELLS);
    writer.ring->consumed = writer.position;
}

static size_t length_of(uint64_t number)
{
    return sizeof(struct ring_record) +
           mix64(number) % (ring_longest_record(CELLS) - sizeof(struct ring_record) + 1);
}

static void *write_records(void *unused)
{
    for (uint64_t number = 0; number < RECORDS; number++) {
        while (!ring_has_room(&writer, length_of(number)))
            sched_yield();
        struct ring_record *record = ring_reserve(&writer);
        memset(record + 1, (char)number, length_of(number) - sizeof *record);
        ring_commit(&writer, (uint16_t)number, length_of(number));
    }
    return unused;
}

static bool holds(const struct ring_record *record, uint64_t number)
{
    bool right = record->kind == (uint16_t)number && record->bytes == length_of(number);
    for (size_t i = sizeof *record; i < record->bytes; i++)
        right = right && ((const char *)record)[i] == (char)number;
    return right;
}

START_TEST(records_pass_between_threads)
{
    open_ring();
    pthread_t thread;
    pthread_create(&thread, NULL, write_records, NULL);
    int wrong = 0;
    for (uint64_t number = 0; number < RECORDS; number++) {
        const struct ring_record *record;
        while (!(record = ring_peek(&reader)))
            sched_yield();
        wrong += !holds(record, number);
        ring_consume(&reader, record);
    }
    pthread_join(thread, NULL);
    ck_assert_int_eq(wrong, 0);
    ck_assert_ptr_null(ring_peek(&reader));
}
END_TEST

START_TEST(payload_that_looks_like_a_mark_is_ignored)
{
    open_ring();
    uint32_t *second_cell = (uint32_t *)((char *)ring_reserve(&writer) + RING_CELL);
    *second_cell = writer.position + CELLS + 2; /* that cell's mark on the next lap */
    ring_commit(&writer, 0, 2 * RING_CELL);
    for (int i = 0; i < CELLS; i++) {
        ring_consume(&reader, ring_peek(&reader));
        ck_assert_ptr_null(ring_peek(&reader));
        ring_commit(&writer, 0, RING_CELL);
    }
}
END_TEST

START_TEST(a_full_ring_keeps_one_cell)
{
    open_ring();
    int written = 0;
    for (; ring_has_room(&writer, RING_CELL); written++)
        ring_commit(&writer, 0, RING_CELL);
    ck_assert_int_eq(written, CELLS - 1);
    ring_consume(&reader, ring_peek(&reader));
    ck_assert(ring_has_room(&writer, RING_CELL));
    ck_assert(!ring_has_room(&writer, RING_CELL + 1));
}
END_TEST

UNIT_MAIN(records_pass_between_threads, payload_that_looks_like_a_mark_is_ignored,
          a_full_ring_keeps_one_cell)
