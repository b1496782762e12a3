/* A long block on a board (lib/collective/staging.h): it goes round a window of two pieces, and each
 * of two readers gets every piece. The room is used again once all have taken the whole.
 *
 * Fails without: WRITTEN_RELEASE SLOWEST_READER
 */

#define WRITER 0
#define THREADS 3

#define PIECES 3
#define PLACES 2
#define PLACE(piece) (piece % PLACES)
#define WRITTEN 2
#define TAKEN(reader) (2 + reader)
#define WORDS 5

#include "memory.pml"

inline await_readers(pieces)
{
    load(WRITER, TAKEN(1)) >= pieces;
#ifndef WITHOUT_SLOWEST_READER
    load(WRITER, TAKEN(2)) >= pieces
#endif
}

active proctype writer()
{
    byte piece;
    for (piece : 1 .. PIECES) {
        await_readers(piece - PLACES);
        store(WRITER, PLACE(piece), piece);
#ifdef WITHOUT_WRITTEN_RELEASE
        store(WRITER, WRITTEN, piece)
#else
        store_release(WRITER, WRITTEN, piece)
#endif
    }
    await_readers(PIECES);
    store(WRITER, PLACE(PIECES), 0)
}

#define ME (_pid - THREADS)

active [2] proctype reader()
{
    byte piece;
    for (piece : 1 .. PIECES) {
        load(ME, WRITTEN) >= piece;
        assert(load(ME, PLACE(piece)) == piece);
        store_release(ME, TAKEN(ME), piece)
    }
}
