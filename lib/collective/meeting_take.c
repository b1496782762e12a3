/* The reader's half of a meeting. */
#include "lib/collective/meeting.h"

#include "lib/process/runtime.h"

/* What is reduced at a time into shared buffers, so that it is still in the cache when copied. */
enum { SHARED_WORK_BYTES = 8 * KIB };

static const struct notice *notice_of(const struct meeting *meeting, int rank)
{
    return posted_notice(meeting->board, rank, meeting->number);
}

static char *in_stream(const struct meeting *meeting, int rank, int block, uint32_t piece)
{
    const struct notice *notice = notice_of(meeting, rank);
    int64_t stride = round_up((int64_t)meeting->block_count * notice->piece_bytes, LINE_PAIR);
    return board_stream_at(meeting->board, rank, notice->position + piece * (uint64_t)stride) +
           (int64_t)block * notice->piece_bytes;
}

/* Where another rank has put its part of a piece for this one. */
static inline const char *part_from(const struct meeting *meeting, int rank, uint32_t piece)
{
    const struct notice *notice = notice_of(meeting, rank);
    int block = meeting->block_count > 1 ? meeting->board->rank : 0;
    if (notice->piece_bytes == 0)
        return notice->data + block * notice->bytes;
    if (!notice->source)
        return in_stream(meeting, rank, block, piece);
    int64_t spacing = meeting->splits ? meeting->block_bytes : notice->bytes;
    return (const char *)segment_at(&runtime.segment, notice->source) + block * spacing +
           (int64_t)piece * notice->piece_bytes;
}

static void show_taken(struct meeting *meeting, bool is_last)
{
    meeting->taken = is_last ? ALL_PIECES : meeting->taken + 1;
    if (is_last)
        board_show_progress(meeting->board, meeting->number, 0);
    else
        board_show_progress(meeting->board, meeting->number - 1, meeting->taken);
}

static inline bool writers_agree(struct meeting *meeting)
{
    const struct coll_args *args = &meeting->collective->args;
    int64_t expected =
        coll_is_reduction(args->kind) ? args->bytes : buffer_bytes(args->receive.first);
    for (int rank = meeting->writers.first; rank < meeting->writers.end; rank++)
        if (rank != args->rank && !notice_is_usable(notice_of(meeting, rank), rank, args->kind,
                                                    args->root, expected, &meeting->mismatch))
            return false;
    return true;
}

/* Each writer's block is cut as that writer chose. Returns whether this piece is the last. */
static bool copy_piece(const struct meeting *meeting, uint32_t piece)
{
    const struct coll_args *args = &meeting->collective->args;
    int64_t room = buffer_bytes(args->receive.first);
    struct cursor cursor;
    cursor_open(&cursor, args->receive.first);

    bool is_last = true;
    struct rank_range writers = meeting->writers;
    for (int rank = writers.first; rank < writers.end; rank++) {
        if (rank == args->rank)
            continue;
        const struct notice *notice = notice_of(meeting, rank);
        int64_t start = (int64_t)piece * notice->piece_bytes;
        int64_t bytes = min64(notice->bytes, room) - start;
        if (notice->piece_bytes == 0 && piece > 0)
            continue;
        if (notice->piece_bytes > 0 && bytes > notice->piece_bytes) {
            bytes = notice->piece_bytes;
            is_last = false;
        }
        cursor_seek(&cursor, (rank - writers.first) * room + start);
        if (bytes > 0)
            cursor_unpack(&cursor, part_from(meeting, rank, piece), bytes);
    }
    return is_last;
}

static void reduce_piece(const struct meeting *meeting, uint32_t piece, char *target)
{
    const struct coll_args *args = &meeting->collective->args;
    int block = meeting->block_count > 1 ? args->rank : 0;
    int64_t bytes = meeting_part_bytes(meeting, block, piece);
    if (bytes == 0)
        return;
    const char *operands[COLL_BOARD_MAX_RANKS];
    for (int rank = 0; rank < args->size; rank++)
        operands[rank] = rank != args->rank
                             ? part_from(meeting, rank, piece)
                             : buffer_start(args->send.first) + block * meeting->block_bytes +
                                   (int64_t)piece * meeting->piece_bytes;
    fold_operands(reducer_folder(&meeting->collective->reducer), operands, args->size, target,
                  bytes);
}

/* A rank that lends only its result has its input there too. */
static shm_offset lent_input(const struct notice *notice)
{
    return notice->source ? notice->source : notice->target;
}

static bool all_buffers_are_lent(const struct meeting *meeting)
{
    if (!meeting_has_result_for(meeting, meeting->collective->args.root) ||
        (!meeting->source && !meeting->target))
        return false;
    for (int rank = 0; rank < meeting->board->size; rank++) {
        const struct notice *notice = notice_of(meeting, rank);
        if (!lent_input(notice) || (meeting_has_result_for(meeting, rank) && !notice->target))
            return false;
    }
    return true;
}

/* Each rank reduces one slice straight from all inputs into all results. The meeting is over when
 * every rank has. */
static void reduce_in_lent_buffers(struct meeting *meeting)
{
    const struct coll_args *args = &meeting->collective->args;
    struct segment *segment = &runtime.segment;
    int owner = meeting->target ? args->rank : args->root;
    char *result = segment_at(segment, notice_of(meeting, owner)->target);
    int64_t slice = round_up(args->bytes / args->size + 1, LINE_PAIR);
    int64_t end = min64((args->rank + 1) * slice, args->bytes);
    const char *operands[COLL_BOARD_MAX_RANKS];
    for (int64_t start = args->rank * slice; start < end; start += SHARED_WORK_BYTES) {
        int64_t bytes = min64(SHARED_WORK_BYTES, end - start);
        for (int rank = 0; rank < args->size; rank++)
            operands[rank] =
                (char *)segment_at(segment, lent_input(notice_of(meeting, rank))) + start;
        fold_operands(reducer_folder(&meeting->collective->reducer), operands, args->size,
                      result + start, bytes);
        for (int rank = 0; rank < args->size; rank++) {
            shm_offset target = notice_of(meeting, rank)->target;
            if (target && rank != owner)
                copy_bytes((char *)segment_at(segment, target) + start, result + start,
                           (size_t)bytes);
        }
    }
    meeting->posted = ALL_PIECES;
}

/* Deals with the first piece of meetings that end there. Returns whether this is one. */
static inline bool ends_at_first_piece(struct meeting *meeting)
{
    enum coll_kind kind = meeting->collective->args.kind;
    if (!writers_agree(meeting) || kind == COLL_BARRIER)
        return true;
    if (!all_buffers_are_lent(meeting))
        return false;
    reduce_in_lent_buffers(meeting);
    return true;
}

/* We post a piece before we take it, because a result may overwrite its input. */
static inline bool may_take_input(const struct meeting *meeting, uint32_t piece)
{
    return piece < meeting->posted && meeting_piece_is_ready(meeting, STAGE_POSTED, piece);
}

static void collect_slice(const struct meeting *meeting, int rank, uint32_t piece)
{
    int64_t bytes = meeting_part_bytes(meeting, rank, piece);
    int64_t start = rank * meeting->block_bytes + (int64_t)piece * meeting->piece_bytes;
    if (bytes > 0)
        copy_bytes(buffer_start(meeting->collective->args.receive.first) + start,
                   in_stream(meeting, rank, rank, piece), (size_t)bytes);
}

static bool reduce_slice(struct meeting *meeting)
{
    const struct coll_args *args = &meeting->collective->args;
    uint32_t piece = meeting->reduced;
    if (piece == meeting->piece_count || !may_take_input(meeting, piece))
        return false;
    if (piece == 0 && ends_at_first_piece(meeting)) {
        show_taken(meeting, true);
        return true;
    }
    reduce_piece(meeting, piece, in_stream(meeting, args->rank, args->rank, piece));
    /* Pairs with the acquire in writers_reached(). */
    atomic_store_explicit(&board_notice(meeting->board, args->rank, meeting->number)->reduced,
                          ++meeting->reduced, memory_order_release);
    wake_readers(
        meeting->board, meeting->writers,
        party_range(args->kind == COLL_REDUCE ? THE_ROOT : EVERYONE, args->size, args->root),
        (struct milestone){meeting->number, STAGE_REDUCED, piece});
    /* Our own slice cannot wait for the others, because no reader keeps us from overwriting it. */
    if (meeting_has_result_for(meeting, args->rank))
        collect_slice(meeting, args->rank, piece);
    else
        show_taken(meeting, meeting->reduced == meeting->piece_count);
    return true;
}

static bool collect_slices(struct meeting *meeting)
{
    const struct coll_args *args = &meeting->collective->args;
    uint32_t piece = meeting->taken;
    if (piece >= meeting->reduced || !meeting_piece_is_ready(meeting, STAGE_REDUCED, piece))
        return false;
    for (int rank = 0; rank < args->size; rank++)
        if (rank != args->rank)
            collect_slice(meeting, rank, piece);
    show_taken(meeting, piece + 1 == meeting->piece_count);
    return true;
}

bool meeting_take(struct meeting *meeting)
{
    if (meeting->splits) {
        bool moved = reduce_slice(meeting);
        return collect_slices(meeting) || moved;
    }
    uint32_t piece = meeting->taken;
    if (!may_take_input(meeting, piece))
        return false;

    if (piece == 0 && ends_at_first_piece(meeting)) {
        show_taken(meeting, true);
    } else if (meeting->collective->reducer.op) {
        char *result = buffer_start(meeting->collective->args.receive.first);
        reduce_piece(meeting, piece, result + (int64_t)piece * meeting->piece_bytes);
        show_taken(meeting, piece + 1 == meeting->piece_count);
    } else {
        show_taken(meeting, copy_piece(meeting, piece));
    }
    return true;
}
