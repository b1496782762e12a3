/* The reader's half of a meeting. */
#include "lib/collective/meeting.h"

#include "coll/order.h"
#include "lib/runtime/runtime.h"

/* Partial results are this long, so that they stay in the first-level cache. */
enum { PARTIAL_BYTES = 4 * KIB, MOST_PARTIALS = 10, SHARED_WORK_BYTES = 8 * KIB };

static const struct notice *notice_of(const struct meeting *meeting, int rank)
{
    return board_notice(meeting->board, rank, meeting->number);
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

/* Notes how the writers' calls differ from ours, and returns false if that leaves nothing to read.
 * As with a receive, a block that is only copied may be shorter than its buffer. */
static inline bool writers_agree(struct meeting *meeting)
{
    const struct coll_args *args = &meeting->collective->args;
    int64_t expected = args->receive.first.type ? buffer_bytes(args->receive.first) : args->bytes;
    bool reduces = meeting->collective->reducer.op;
    struct rank_range writers = party_range(meeting, meeting->writers);
    for (int rank = writers.first; rank < writers.end; rank++) {
        const struct notice *notice = notice_of(meeting, rank);
        if (rank == args->rank ||
            likely(notice->signature == meeting->signature && notice->bytes == expected))
            continue;
        if (notice->signature != meeting->signature) {
            mismatch_note(&meeting->mismatch, rank, 0, 0);
            return false;
        }
        if (notice->bytes > expected || reduces || args->kind == COLL_BCAST)
            mismatch_note(&meeting->mismatch, rank, notice->bytes, expected);
        if (reduces)
            return false;
    }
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
    struct rank_range writers = party_range(meeting, meeting->writers);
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

struct operands {
    const char *of_rank[COLL_BOARD_MAX_RANKS];
    reduce_kernel *kernel;
    int64_t offset, count; /* of the stretch that is being reduced */
};

/* Returns where the result is: in `target`, unless there is one operand. */
static const char *fold(const struct operands *operands, int first, int count, char *target,
                        char *spare)
{
    if (count == 1)
        return operands->of_rank[first] + operands->offset;
    int left_count = order_left_count(count);
    const char *left = fold(operands, first, left_count, target, spare);
    const char *right =
        fold(operands, first + left_count, count - left_count, spare, spare + PARTIAL_BYTES);
    operands->kernel(target, left, right, operands->count);
    return target;
}

/* Reduces in the fixed order. `target` may be an operand, so only the last step writes there. */
static void reduce_operands(const struct meeting *meeting, struct operands *operands, char *target,
                            int64_t bytes)
{
    static alignas(CACHE_LINE) char partials[MOST_PARTIALS][PARTIAL_BYTES];
    const struct reducer *reducer = &meeting->collective->reducer;
    int size = meeting->board->size, shift = floor_log2((uint64_t)reducer->element_bytes);
    if (size == 2) {
        reducer->kernel(target, operands->of_rank[0], operands->of_rank[1], bytes >> shift);
        return;
    }
    int left_count = order_left_count(size);
    operands->kernel = reducer->kernel;
    for (operands->offset = 0; operands->offset < bytes; operands->offset += PARTIAL_BYTES) {
        operands->count = min64(PARTIAL_BYTES, bytes - operands->offset) >> shift;
        const char *left = fold(operands, 0, left_count, partials[0], partials[1]);
        const char *right = fold(operands, left_count, size - left_count, partials[1], partials[2]);
        reducer->kernel(target + operands->offset, left, right, operands->count);
    }
}

static void reduce_piece(const struct meeting *meeting, uint32_t piece, char *target)
{
    const struct coll_args *args = &meeting->collective->args;
    int block = meeting->block_count > 1 ? args->rank : 0;
    int64_t bytes = meeting_part_bytes(meeting, block, piece);
    if (bytes == 0)
        return;
    struct operands operands;
    for (int rank = 0; rank < args->size; rank++)
        operands.of_rank[rank] = rank != args->rank ? part_from(meeting, rank, piece)
                                                    : buffer_start(args->send.first) +
                                                          block * meeting->block_bytes +
                                                          (int64_t)piece * meeting->piece_bytes;
    reduce_operands(meeting, &operands, target, bytes);
}

static bool all_buffers_are_shared(const struct meeting *meeting)
{
    for (int rank = 0; rank < meeting->board->size; rank++)
        if (!notice_of(meeting, rank)->target)
            return false;
    return true;
}

/* An allreduce whose buffers are all in the segment: each rank reduces one slice straight from
 * all inputs into all results. The meeting is over when every rank has. */
static void reduce_in_shared_buffers(struct meeting *meeting)
{
    const struct coll_args *args = &meeting->collective->args;
    int64_t slice = round_up(args->bytes / args->size + 1, LINE_PAIR);
    int64_t end = min64((args->rank + 1) * slice, args->bytes);
    struct operands operands;
    for (int64_t start = args->rank * slice; start < end; start += SHARED_WORK_BYTES) {
        int64_t bytes = min64(SHARED_WORK_BYTES, end - start);
        char *result = buffer_start(args->receive.first) + start;
        for (int rank = 0; rank < args->size; rank++)
            operands.of_rank[rank] =
                (char *)segment_at(&runtime.segment, notice_of(meeting, rank)->source) + start;
        reduce_operands(meeting, &operands, result, bytes);
        for (int rank = 0; rank < args->size; rank++) {
            char *target = segment_at(&runtime.segment, notice_of(meeting, rank)->target);
            if (rank != args->rank)
                copy_bytes(target + start, result, (size_t)bytes);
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
    if (kind != COLL_ALLREDUCE || !meeting->source || !all_buffers_are_shared(meeting))
        return false;
    reduce_in_shared_buffers(meeting);
    return true;
}

/* We post a piece before we take it, because a result may overwrite its input. */
static inline bool may_take_input(const struct meeting *meeting, uint32_t piece)
{
    return piece < meeting->posted && meeting_piece_is_ready(meeting, STAGE_POSTED, piece);
}

static bool collects_slices(const struct meeting *meeting)
{
    const struct coll_args *args = &meeting->collective->args;
    return args->kind == COLL_ALLREDUCE || args->rank == args->root;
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
    atomic_store_explicit(&board_notice(meeting->board, args->rank, meeting->number)->reduced,
                          ++meeting->reduced, memory_order_release);
    meeting_announce(meeting, args->kind == COLL_ALLREDUCE ? EVERYONE : THE_ROOT, STAGE_REDUCED,
                     piece);
    /* Our own slice cannot wait for the others, because no reader keeps us from overwriting it. */
    if (collects_slices(meeting))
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
