/* The fast path: a meeting whose data is dense, and fits the notices or one short piece.
 *
 * It writes what meeting.h would, so each rank decides for itself whether to take it. For data
 * that fits a notice, it is inlined into the commonest collectives. */
#pragma once

#include "lib/collective/meeting.h"
#include "lib/process/runtime.h"

/* What is left to do once this rank has posted. */
struct brief {
    struct board *board;
    uint64_t number;
    enum coll_kind kind;
    int root;
    const char *input;
    char *result;
    int64_t bytes; /* of one block of the result */
    struct folder folder;
};

/* Of all that one writer posts. */
static ALWAYS_INLINE int64_t brief_posted_bytes(const struct coll_args *args, enum coll_kind kind)
{
    return args->bytes * (pattern_of(kind).has_block_per_reader ? args->size : 1);
}

static ALWAYS_INLINE bool brief_can_start(struct board *board, const struct collective *collective,
                                          enum coll_kind kind)
{
    const struct coll_args *args = &collective->args;
    if (!list_is_empty(&board->queue) || !board_has_free_notice(board))
        return false;
    if (kind == COLL_BARRIER)
        return true;
    if (coll_is_reduction(kind))
        return reducer_takes_pieces(&collective->reducer);
    struct buffer input = args->send.first, result = args->receive.first;
    return buffer_is_dense(input) && buffer_is_dense(result) &&
           (!copies_own_block(pattern_of(kind), args) ||
            buffer_bytes(input) == buffer_bytes(result));
}

/* Where the block that this rank sends to itself lies in its input. */
static ALWAYS_INLINE int64_t brief_own_offset(const struct brief *brief)
{
    return pattern_of(brief->kind).has_block_per_reader ? brief->board->rank * brief->bytes : 0;
}

/* The block for this rank itself is left out. */
static inline void brief_fill_stream(const struct brief *brief, struct notice *notice,
                                     int64_t bytes)
{
    struct board *board = brief->board;
    uint64_t position = board->claims[brief->number % BOARD_NOTICES].position;
    char *piece = board_stream_at(board, board->rank, position);
    int64_t rest = 0;
    if (pattern_of(brief->kind).has_block_per_reader) {
        hand_over(&board->handover, piece, brief->input, (size_t)brief_own_offset(brief));
        rest = brief_own_offset(brief) + brief->bytes;
    }
    hand_over(&board->handover, piece + rest, brief->input + rest, (size_t)(bytes - rest));
    notice->position = position;
    notice->source = 0;
    notice->target = 0;
}

/* `stride` is what it takes of the stream, or 0 if the data fits the notice. */
static ALWAYS_INLINE struct brief brief_post(struct board *board,
                                             const struct collective *collective,
                                             enum coll_kind kind, uint32_t stride)
{
    const struct coll_args *args = &collective->args;
    struct pattern pattern = pattern_of(kind);
    bool writes = party_has(pattern.writers, board->rank, args->root);
    struct brief brief = {board,
                          board_open(board, writes ? stride : 0, stride > 0),
                          kind,
                          args->root,
                          buffer_start(args->send.first),
                          buffer_start(args->receive.first),
                          args->bytes,
                          reducer_folder(&collective->reducer)};
    if (writes) {
        struct notice *notice = board_notice(board, board->rank, brief.number);
        if (stride > 0)
            brief_fill_stream(&brief, notice, brief_posted_bytes(args, kind));
        else if (kind != COLL_BARRIER)
            copy_bytes(notice->data, brief.input, (size_t)brief_posted_bytes(args, kind));
        notice->bytes = brief.bytes;
        notice->piece_bytes = stride > 0 ? (uint32_t)brief.bytes : 0;
        notice->signature = signature_of(kind, brief.root);
        notice_publish(notice, brief.number, ALL_PIECES);
        wake_readers(board, party_range(pattern.writers, board->size, brief.root),
                     party_range(pattern.readers, board->size, brief.root),
                     (struct milestone){.operation = brief.number});
    }
    if (copies_own_block(pattern, args))
        copy_bytes(brief.result + (pattern.writers == THE_ROOT ? 0 : board->rank * brief.bytes),
                   brief.input + brief_own_offset(&brief), (size_t)brief.bytes);
    return brief;
}

/* The writers that this rank must wait for. */
static ALWAYS_INLINE struct rank_range brief_writers(const struct brief *brief)
{
    struct pattern pattern = pattern_of(brief->kind);
    if (!party_has(pattern.readers, brief->board->rank, brief->root))
        return (struct rank_range){0};
    return party_range(pattern.writers, brief->board->size, brief->root);
}

/* Returns this rank's block in a writer's notice, or NULL after noting a mismatch. */
static ALWAYS_INLINE const char *brief_block_in(const struct brief *brief,
                                                const struct notice *notice, int rank,
                                                struct mismatch *mismatch)
{
    bool agrees = notice->signature == signature_of(brief->kind, brief->root) &&
                  notice->bytes == brief->bytes;
    if (unlikely(!agrees) &&
        (!notice_is_usable(notice, rank, brief->kind, brief->root, brief->bytes, mismatch) ||
         notice->bytes > brief->bytes))
        return NULL;
    int block = pattern_of(brief->kind).has_block_per_reader ? brief->board->rank : 0;
    const char *blocks = notice->data;
    if (notice->piece_bytes > 0)
        blocks = notice->source ? segment_at(&runtime.segment, notice->source)
                                : board_stream_at(brief->board, rank, notice->position);
    return blocks + block * notice->bytes;
}

/* With `waits` false, all notices must be there already. */
static ALWAYS_INLINE void brief_take(const struct brief *brief, bool waits,
                                     struct mismatch *mismatch)
{
    struct board *board = brief->board;
    bool reduces = coll_is_reduction(brief->kind);
    const char *operands[COLL_BOARD_MAX_RANKS];
    struct rank_range writers = brief_writers(brief);
    mismatch->error_class = MPI_SUCCESS;
    for (int rank = writers.first, me = board->rank; rank < writers.end; rank++) {
        if (rank == me) {
            operands[me] = brief->input + brief_own_offset(brief);
            continue;
        }
        const struct notice *notice = board_notice(board, rank, brief->number);
        if (waits && !notice_is_for(notice, brief->number))
            notice = board_await(board, rank, brief->number);
        operands[rank] = brief_block_in(brief, notice, rank, mismatch);
        if (!reduces && brief->kind != COLL_BARRIER && likely(operands[rank]))
            copy_bytes(brief->result + (rank - writers.first) * brief->bytes, operands[rank],
                       (size_t)notice->bytes);
    }
    int count = writers.end - writers.first;
    if (reduces && count > 1 && likely(!mismatch->error_class))
        fold_operands(brief->folder, &operands[writers.first], count, brief->result, brief->bytes);
    board_show_progress(board, brief->number, 0);
}

/* Returns where to put a brief that the request is to finish. */
struct brief *brief_enqueue(struct board *board, struct comm *comm, struct request **request);

static ALWAYS_INLINE int brief_launch(struct board *board, const struct collective *collective,
                                      enum coll_kind kind, uint32_t stride,
                                      struct request **request)
{
    struct brief brief = brief_post(board, collective, kind, stride);
    if (request) {
        *brief_enqueue(board, collective->comm, request) = brief;
        return MPI_SUCCESS;
    }
    struct mismatch mismatch;
    brief_take(&brief, true, &mismatch);
    return mismatch_report(&mismatch);
}
