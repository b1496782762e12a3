/* Who writes and who reads in a collective on a board. */
#pragma once

#include "lib/collective/bundle.h"
#include "lib/collective/mismatch.h"

enum party { EVERYONE, THE_ROOT, ALL_BUT_ROOT };

struct pattern {
    enum party writers, readers;
    bool has_block_per_reader;
    bool keeps_own_block; /* a rank that both has and gets blocks copies its own */
};

static inline struct pattern pattern_of(enum coll_kind kind)
{
    static const struct pattern patterns[COLL_KIND_COUNT] = {
        [COLL_BARRIER] = {EVERYONE, EVERYONE, false, false},
        [COLL_BCAST] = {THE_ROOT, ALL_BUT_ROOT, false, false},
        [COLL_GATHER] = {ALL_BUT_ROOT, THE_ROOT, false, true},
        [COLL_SCATTER] = {THE_ROOT, ALL_BUT_ROOT, true, true},
        [COLL_ALLGATHER] = {EVERYONE, EVERYONE, false, true},
        [COLL_ALLTOALL] = {EVERYONE, EVERYONE, true, true},
        [COLL_REDUCE] = {ALL_BUT_ROOT, THE_ROOT, false, false},
        [COLL_ALLREDUCE] = {EVERYONE, EVERYONE, false, false},
        [COLL_REDUCE_SCATTER_BLOCK] = {EVERYONE, EVERYONE, true, false},
    };
    return patterns[kind];
}

static inline bool goes_one_way(enum coll_kind kind)
{
    return pattern_of(kind).writers != EVERYONE;
}

/* The default eager limit, so that the same goes for messages. */
enum { LONGEST_UNAWAITED_BLOCK = 64 * KIB };

/* Whether each rank waits only for those whose data it needs. In every other meeting, all wait for
 * all. The answer depends on the call alone, and never on what came before. */
static inline bool lets_writers_go(const struct coll_args *args, bool splits, int64_t stream_bytes)
{
    int block_count = pattern_of(args->kind).has_block_per_reader ? args->size : 1;
    return goes_one_way(args->kind) && !splits && args->bytes <= LONGEST_UNAWAITED_BLOCK &&
           args->bytes * block_count <= stream_bytes / 2;
}

static inline bool party_has(enum party party, int rank, int root)
{
    return party == EVERYONE || (party == THE_ROOT) == (rank == root);
}

static inline bool copies_own_block(struct pattern pattern, const struct coll_args *args)
{
    return pattern.keeps_own_block && !args->in_place &&
           (pattern.writers == EVERYONE || args->rank == args->root);
}

/* The ranks from `first` up to `end`, less the one that is absent, if any. */
struct rank_range {
    int first, end, absent;
};

static inline struct rank_range party_range(enum party party, int size, int root)
{
    if (party == THE_ROOT)
        return (struct rank_range){root, root + 1, -1};
    return (struct rank_range){0, size, party == ALL_BUT_ROOT ? root : -1};
}

static inline uint32_t signature_of(enum coll_kind kind, int root)
{
    return (uint32_t)root << 8 | kind;
}

enum stage { STAGE_POSTED, STAGE_REDUCED };

/* What the readers of an operation wait for. */
struct milestone {
    uint64_t operation;
    enum stage stage;
    uint32_t piece;
};

/* Whether all writers but this rank have got there. */
static inline bool writers_reached(const struct board *board, struct rank_range writers,
                                   struct milestone milestone)
{
    for (int rank = writers.first; rank < writers.end; rank++) {
        if (rank == board->rank || rank == writers.absent)
            continue;
        const struct notice *notice = board_notice(board, rank, milestone.operation);
        /* These pair with the releases in notice_publish() and reduce_slice(). */
        const _Atomic uint32_t *count =
            milestone.stage == STAGE_POSTED ? &notice->posted : &notice->reduced;
        if (notice_is_for(notice, milestone.operation)
                ? atomic_load_explicit(count, memory_order_acquire) <= milestone.piece
                : !bundle_vouches_for(board, rank, milestone.operation))
            return false;
    }
    return true;
}

/* Call when this rank has got there. Where ranks share cores a needless wake-up is dear, so only
 * the last writer to arrive wakes the readers. */
static inline void wake_readers(const struct board *board, struct rank_range writers,
                                struct rank_range readers, struct milestone milestone)
{
    board_fence(board);
    if (board->crowded && !writers_reached(board, writers, milestone))
        return;
    for (int rank = readers.first; rank < readers.end; rank++)
        if (rank != board->rank)
            board_ring(board, rank);
}

/* Notes how a writer's call differs from ours. Returns false if that leaves nothing to read.
 * As with a receive, a block that is only copied may be shorter than its buffer. */
bool notice_is_usable(const struct notice *notice, int rank, enum coll_kind kind, int root,
                      int64_t expected_bytes, struct mismatch *mismatch);
