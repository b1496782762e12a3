/* shm/ring.h: the reader gets every record whole, once and in order.
 *
 * Records are one or two cells long and go round a ring of four. A cell has two words. The first
 * word of a record's second cell is payload, and holds the very mark that the reader will look
 * for there on the next lap.
 *
 * Fails without: MARK_RELEASE STALE_MARK_CHECK ROOM_CHECK
 */

#define CELLS 4
#define RECORDS 6

#define WRITER 0
#define READER 1
#define THREADS 2

/* There is one cell of slack behind the last. */
#define FIRST_WORD(cell) (2 * (cell))
#define SECOND_WORD(cell) (2 * (cell) + 1)
#define CONSUMED (2 * (CELLS + 1))
#define WORDS (CONSUMED + 1)

#include "memory.pml"

#define CELL (position % CELLS)
#define HEADER(number, length) (2 * (number) + (length))
#define LOOKALIKE (position + 1 + CELLS + 1)

inline ring_wait_for_room()
{
#ifndef WITHOUT_ROOM_CHECK
    position - load(WRITER, CONSUMED) + cells < CELLS
#else
    skip
#endif
}

inline ring_commit()
{
#ifndef WITHOUT_STALE_MARK_CHECK
    if
    :: load(WRITER, FIRST_WORD((position + cells) % CELLS)) == position + cells + 1 ->
        store(WRITER, FIRST_WORD((position + cells) % CELLS), position + cells)
    :: else
    fi;
#endif
    store(WRITER, SECOND_WORD(CELL), HEADER(record, cells));
#ifndef WITHOUT_MARK_RELEASE
    store_release(WRITER, FIRST_WORD(CELL), position + 1);
#else
    store(WRITER, FIRST_WORD(CELL), position + 1);
#endif
    position = position + cells
}

active proctype writer()
{
    byte position, record, cells;
    for (record : 1 .. RECORDS) {
        select (cells : 1 .. 2);
        ring_wait_for_room();
        if
        :: cells == 2 -> store(WRITER, FIRST_WORD(CELL + 1), LOOKALIKE)
        :: else
        fi;
        ring_commit()
    }
}

active proctype reader()
{
    byte position, record;
    for (record : 1 .. RECORDS) {
        load(READER, FIRST_WORD(CELL)) == position + 1;
        if
        :: load(READER, SECOND_WORD(CELL)) == HEADER(record, 1) ->
            position = position + 1
        :: load(READER, SECOND_WORD(CELL)) == HEADER(record, 2) ->
            assert(load(READER, FIRST_WORD(CELL + 1)) == LOOKALIKE);
            position = position + 2
        :: else -> assert(false)
        fi;
        store_release(READER, CONSUMED, position)
    }
}
