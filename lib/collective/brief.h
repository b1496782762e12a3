/* The fast path: a meeting whose data is dense and fits the notices.
 *
 * It writes what meeting.h would, so each rank decides for itself whether to take it. It serves
 * barrier, bcast, reduce, allreduce, allgather and alltoall, and is inlined into each of them. */
#pragma once

#include "lib/collective/meeting.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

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

static ALWAYS_INLINE bool brief_applies(struct board *board, const struct collective *collective,
                                        enum coll_kind kind)
{
    const struct coll_args *args = &collective->args;
    struct pattern pattern = pattern_of(kind);
    if (!(board->brief_kinds >> kind & 1) || !list_is_empty(&board->queue) ||
        !board_has_free_notice(board))
        return false;
    if (kind == COLL_BARRIER)
        return true;
    if (args->bytes * (pattern.has_block_per_reader ? args->size : 1) > NOTICE_DATA_BYTES)
        return false;
    if (coll_is_reduction(kind))
        return reducer_takes_pieces(&collective->reducer);
    struct buffer input = args->send.first, result = args->receive.first;
    return buffer_is_dense(input) && buffer_is_dense(result) &&
           (!copies_own_block(pattern, args) || buffer_bytes(input) == buffer_bytes(result));
}

static ALWAYS_INLINE struct brief
brief_post(struct board *board, const struct collective *collective, enum coll_kind kind)
{
    const struct coll_args *args = &collective->args;
    struct pattern pattern = pattern_of(kind);
    struct brief brief = {board,
                          board_open(board, 0, 0),
                          kind,
                          args->root,
                          buffer_start(args->send.first),
                          buffer_start(args->receive.first),
                          args->bytes,
                          reducer_folder(&collective->reducer)};
    if (party_has(pattern.writers, board->rank, brief.root)) {
        struct notice *notice = board_notice(board, board->rank, brief.number);
        if (kind != COLL_BARRIER)
            copy_bytes(notice->data, brief.input,
                       (size_t)brief.bytes * (pattern.has_block_per_reader ? board->size : 1));
        notice->bytes = brief.bytes;
        notice->piece_bytes = 0;
        notice->signature = signature_of(kind, brief.root);
        notice_publish(notice, brief.number, ALL_PIECES);
        wake_readers(board, party_range(pattern.writers, board->size, brief.root),
                     party_range(pattern.readers, board->size, brief.root),
                     (struct milestone){.operation = brief.number});
    }
    if (copies_own_block(pattern, args)) {
        int64_t offset = board->rank * brief.bytes;
        copy_bytes(brief.result + offset, brief.input + (pattern.has_block_per_reader ? offset : 0),
                   (size_t)brief.bytes);
    }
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
         notice->piece_bytes > 0))
        return NULL;
    int block = pattern_of(brief->kind).has_block_per_reader ? brief->board->rank : 0;
    return notice->data + block * notice->bytes;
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
            operands[me] = brief->input;
            continue;
        }
        const struct notice *notice = board_notice(board, rank, brief->number);
        if (waits && !notice_is_for(notice, brief->number))
            board_await(notice, brief->number);
        operands[rank] = brief_block_in(brief, notice, rank, mismatch);
        if (!reduces && brief->kind != COLL_BARRIER && likely(operands[rank]))
            copy_bytes(brief->result + (rank - writers.first) * brief->bytes, operands[rank],
                       (size_t)min64(notice->bytes, brief->bytes));
    }
    int count = writers.end - writers.first;
    if (reduces && count > 1 && likely(!mismatch->error_class))
        fold_operands(brief->folder, &operands[writers.first], count, brief->result, brief->bytes);
    board_show_progress(board, brief->number, 0);
}

/* Returns where to put a brief that the request is to finish. */
struct brief *brief_enqueue(struct board *board, struct comm *comm, struct request **request);

static ALWAYS_INLINE int brief_launch(struct board *board, const struct collective *collective,
                                      enum coll_kind kind, struct request **request)
{
    struct brief brief = brief_post(board, collective, kind);
    if (request) {
        *brief_enqueue(board, collective->comm, request) = brief;
        return MPI_SUCCESS;
    }
    struct mismatch mismatch;
    brief_take(&brief, true, &mismatch);
    return mismatch_report(&mismatch);
}
