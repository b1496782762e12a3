/* Broadcasts lap a board's notices and streams. One reader blocks, and the other polls as a
 * nonblocking collective does. */
#include "lib/collective/brief.h"
#include "lib/object/call.h"
#include "test/order/order.h"

enum { ROOT, BLOCKING_READER, POLLING_READER };
enum { ROUNDS = 3 * BOARD_NOTICES, LONG_BYTES = 2 * CACHE_LINE, STREAM_BYTES = 8 * KIB };

static struct board *boards[MOST_RANKS];

const struct notice *bundle_open(struct board *board, int rank, uint64_t operation)
{
    expect(false, "no bundle, since the root waits for room");
    return board_notice(board, rank, operation);
}

static void prepare(void)
{
    static struct seat seats[MOST_RANKS];
    char *streams = allocate(MOST_RANKS * (size_t)board_stream_footprint(STREAM_BYTES));
    for (int rank = 0; rank < MOST_RANKS; rank++) {
        boards[rank] = allocate(sizeof(struct board) + MOST_RANKS * sizeof(struct doorbell *));
        *boards[rank] = (struct board){.rank = rank,
                                       .size = MOST_RANKS,
                                       .seats = seats,
                                       .streams = streams,
                                       .stream_bytes = STREAM_BYTES};
        for (int other = 0; other < MOST_RANKS; other++)
            boards[rank]->bells[other] = &processes[other].bell;
    }
}

static void broadcast(struct board *board, char *data, int bytes)
{
    struct buffer buffer = buffer_of_bytes(data, bytes);
    struct collective collective = {.args = {.kind = COLL_BCAST,
                                             .rank = board->rank,
                                             .size = board->size,
                                             .root = ROOT,
                                             .bytes = bytes,
                                             .send.first = buffer,
                                             .receive.first = buffer}};
    struct mismatch mismatch;
    AWAIT(board_has_free_notice(board));
    struct brief brief =
        brief_post(board, &collective, COLL_BCAST, bytes > NOTICE_DATA_BYTES ? (uint32_t)bytes : 0);
    if (board->rank == POLLING_READER)
        AWAIT(writers_reached(board, brief_writers(&brief),
                              (struct milestone){.operation = brief.number}));
    brief_take(&brief, board->rank != POLLING_READER, &mismatch);
    expect(mismatch.error_class == MPI_SUCCESS, "a notice of the same call");
}

static void run(int rank)
{
    for (int round = 0; round < ROUNDS; round++) {
        char data[LONG_BYTES];
        int bytes = round % 3 ? LONG_BYTES : NOTICE_DATA_BYTES;
        memset(data, rank == ROOT ? round : -1, sizeof data);
        IN_TURN(broadcast(boards[rank], data, bytes));
        expect(data[0] == (char)round && data[bytes - 1] == (char)round, "the root's data");
    }
}

const struct scenario board_scenario = {
    "board",
    MOST_RANKS,
    prepare,
    run,
    {"notice_publish", "notice_is_for", "board_show_progress", "look_at_readers"},
};
