/* The writer's half of a meeting. */
#include "lib/collective/meeting.h"

#include "lib/process/runtime.h"

enum {
    /* Data that goes one way is cut into about this many pieces, so that both copies overlap. */
    PIECES_ONE_WAY = 8,
    /* Up to here a writer must not wait for its readers just to save a copy. */
    LONGEST_COPIED_BLOCK = 16 * KIB,
};

static uint32_t piece_bytes_for(const struct meeting *meeting)
{
    const struct board *board = meeting->board;
    int64_t bytes = LARGEST_PIECE;
    if (goes_one_way(meeting->collective->args.kind) && !meeting->splits && !board->crowded) {
        int64_t share = max64(SMALLEST_PIECE, meeting->block_bytes / PIECES_ONE_WAY);
        bytes = min64(bytes, (int64_t)1 << floor_log2((uint64_t)share));
    }
    int64_t room = board->stream_bytes / 2;
    if (bytes * meeting->block_count > room)
        bytes = room / meeting->block_count / CACHE_LINE * CACHE_LINE;
    return (uint32_t)min64(bytes, meeting->block_bytes);
}

/* Where the others can reach a whole buffer of the user's, or 0. */
static shm_offset reachable(const struct meeting *meeting, struct buffer first)
{
    if (meeting->block_bytes <= LONGEST_COPIED_BLOCK || !buffer_is_dense(first))
        return 0;
    int64_t bytes = buffer_bytes(first) * (meeting->splits ? 1 : meeting->block_count);
    return segment_offset_of(&runtime.segment, buffer_start(first), (size_t)bytes);
}

static void plan_pieces(struct meeting *meeting)
{
    const struct coll_args *args = &meeting->collective->args;
    /* In a split, a slice is overwritten only after its one reader has reduced it. */
    bool overwrites_input = args->in_place && args->kind != COLL_ALLGATHER && !meeting->splits;
    meeting->piece_bytes = piece_bytes_for(meeting);
    meeting->piece_count = 1;
    if (meeting->block_bytes > meeting->piece_bytes)
        meeting->piece_count += (uint32_t)((meeting->block_bytes - 1) / meeting->piece_bytes);
    if (meeting->posted == ALL_PIECES)
        return;
    if (!overwrites_input)
        meeting->source = reachable(meeting, args->send.first);
    if (meeting_has_result_for(meeting, args->rank) && (meeting->source || args->in_place))
        meeting->target = reachable(meeting, args->receive.first);
    if (!meeting->source || meeting->splits)
        meeting->stride =
            (uint32_t)round_up((int64_t)meeting->block_count * meeting->piece_bytes, LINE_PAIR);
}

void meeting_plan(struct meeting *meeting)
{
    const struct coll_args *args = &meeting->collective->args;
    meeting->block_bytes = buffer_bytes(args->send.first);
    if (meeting->splits)
        meeting->block_bytes = round_up(args->bytes / args->size + 1, CACHE_LINE);
    meeting->piece_bytes = 0;
    meeting->piece_count = 1;
    meeting->stride = 0;
    meeting->source = 0;
    meeting->target = 0;
    if (meeting->block_count * meeting->block_bytes > NOTICE_DATA_BYTES)
        plan_pieces(meeting);
}

static void open_meeting(struct meeting *meeting)
{
    struct board *board = meeting->board;
    meeting->position = board_next_position(board, meeting->stride);
    meeting->number = board_open(board, meeting->stride, meeting->piece_count);
    if (meeting->taken == ALL_PIECES)
        board_show_progress(board, meeting->number, 0);
}

/* A block for this rank itself is left out. */
static void pack_piece(const struct meeting *meeting, uint32_t piece, char *packed, int64_t spacing)
{
    const struct coll_args *args = &meeting->collective->args;
    if (meeting->block_bytes == 0)
        return;
    /* Blocks lie in a row, so one cursor runs on through all of them. */
    struct cursor cursor;
    cursor_open(&cursor, args->send.first);
    for (int block = 0; block < meeting->block_count; block++) {
        if (block == args->rank && meeting->block_count > 1)
            continue;
        cursor_seek(&cursor, block * meeting->block_bytes + (int64_t)piece * meeting->piece_bytes);
        cursor_hand_over(&cursor, &meeting->board->handover, packed + block * spacing,
                         meeting_part_bytes(meeting, block, piece));
    }
}

static void describe(const struct meeting *meeting, struct notice *notice)
{
    const struct coll_args *args = &meeting->collective->args;
    notice->bytes = meeting->splits ? args->bytes : meeting->block_bytes;
    notice->piece_bytes = meeting->piece_bytes;
    notice->signature = signature_of(args->kind, args->root);
    atomic_store_explicit(&notice->reduced, 0, memory_order_relaxed);
    if (meeting->piece_bytes == 0) {
        pack_piece(meeting, 0, notice->data, meeting->block_bytes);
        return;
    }
    notice->position = meeting->position;
    notice->source = meeting->source;
    notice->target = meeting->target;
}

/* Returns false if the stream has no room for the piece yet. */
static bool fill_piece(const struct meeting *meeting, uint32_t piece)
{
    struct board *board = meeting->board;
    uint64_t position = meeting->position + (uint64_t)piece * meeting->stride;
    if (!board_readers_passed(board, 0,
                              (int64_t)(position + meeting->stride) - board->stream_bytes))
        return false;
    if (!meeting->source)
        pack_piece(meeting, piece, board_stream_at(board, board->rank, position),
                   meeting->piece_bytes);
    return true;
}

/* A buffer that holds both input and result can be lent only if all ranks lend theirs. Until the
 * first piece has shown whether they do, more copying may be wasted. */
static bool awaits_verdict(const struct meeting *meeting)
{
    return meeting->target && !meeting->source && meeting->posted > 0 && meeting->taken == 0;
}

bool meeting_post(struct meeting *meeting)
{
    bool opens = meeting->number == 0;
    if (opens && meeting->posted != ALL_PIECES && !board_has_free_notice(meeting->board))
        return false;
    if (opens)
        open_meeting(meeting);
    uint32_t piece = meeting->posted;
    if (piece == ALL_PIECES || awaits_verdict(meeting) ||
        (meeting->stride > 0 && !fill_piece(meeting, piece)))
        return opens;

    bool is_last = meeting->stride == 0 || piece + 1 == meeting->piece_count;
    meeting->posted = is_last ? ALL_PIECES : piece + 1;
    struct notice *notice = board_notice(meeting->board, meeting->board->rank, meeting->number);
    if (piece == 0)
        describe(meeting, notice);
    notice_publish(notice, meeting->number, meeting->posted);
    wake_readers(meeting->board, meeting->writers, meeting->readers,
                 (struct milestone){meeting->number, STAGE_POSTED, piece});
    return true;
}

bool meeting_has_room(const struct meeting *meeting)
{
    struct board *board = meeting->board;
    uint64_t end = board_next_position(board, meeting->stride) +
                   (uint64_t)meeting->piece_count * meeting->stride;
    return board_has_free_notice(board) &&
           board_readers_passed(board, 0, (int64_t)end - board->stream_bytes);
}

/* To its readers a bundle looks like a lent buffer. */
void meeting_post_bundle(struct meeting *meeting)
{
    struct board *board = meeting->board;
    int reader_count = meeting->readers.absent < 0 ? 1 : board->size - 1;
    int64_t bytes = meeting->piece_bytes > 0 ? meeting->block_count * meeting->block_bytes : 0;
    struct bundle *bundle = bundle_create(board, bytes, reader_count);
    if (!bundle)
        return;
    meeting->stride = 0;
    open_meeting(meeting);
    describe(meeting, &bundle->notice);
    if (bytes > 0) {
        for (uint32_t piece = 0; piece < meeting->piece_count; piece++)
            pack_piece(meeting, piece, bundle->data + (int64_t)piece * meeting->piece_bytes,
                       meeting->block_bytes);
        bundle->notice.source = bundle->deposit.self + offsetof(struct bundle, data);
    }
    bundle_publish(board, bundle, meeting->number);
    meeting->posted = ALL_PIECES;
    wake_readers(board, meeting->writers, meeting->readers,
                 (struct milestone){meeting->number, STAGE_POSTED, 0});
}
