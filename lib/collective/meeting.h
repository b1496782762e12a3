/* A meeting is one collective on a board.
 *
 * A writer posts its blocks in pieces, and piece k holds the k-th part of each. A reader takes
 * piece k of all writers at once, and copies or reduces its own block of them. In a split
 * reduction the blocks are slices of the buffer: a rank reduces its slice into the gap that this
 * leaves in its own piece, and the readers then collect the slices. */
#pragma once

#include "lib/collective/board.h"
#include "lib/collective/collective.h"
#include "lib/collective/mismatch.h"

/* Who writes, or who reads. */
enum party { EVERYONE, THE_ROOT, ALL_BUT_ROOT };

struct meeting {
    struct board *board;
    const struct collective *collective;
    uint64_t number; /* 0 until it is opened */
    uint32_t signature;
    enum party writers, readers;
    bool splits;
    struct mismatch mismatch;

    /* Writing. */
    int block_count;
    int64_t block_bytes;
    uint32_t piece_bytes, piece_count;
    uint32_t stride; /* that a piece takes of the stream */
    uint64_t position;
    shm_offset source; /* of the user's buffer, if readers use that */
    uint32_t posted;   /* ALL_PIECES at the end */

    /* Reading. */
    uint32_t reduced, taken; /* ALL_PIECES at the end */
    bool has_own_block;      /* that is yet to be copied */
    bool is_over;
};

/* Runs it to its end, or with `request` only starts it. */
int meeting_launch(struct board *board, const struct collective *collective, bool splits,
                   struct request **request);

void meeting_init(struct meeting *meeting, struct board *board, const struct collective *collective,
                  bool splits);

/* Does what can be done now, and returns whether that was anything. Only a board's oldest
 * unfinished meeting may advance. */
bool meeting_advance(struct meeting *meeting);

/* Its two halves, which each return whether they got anywhere. */
bool meeting_post(struct meeting *meeting);
bool meeting_take(struct meeting *meeting);

static inline bool party_has(enum party party, int rank, int root)
{
    return party == EVERYONE || (party == THE_ROOT) == (rank == root);
}

/* The ranks from `first` up to `end` include all of a party. */
struct rank_range {
    int first, end;
};

static inline struct rank_range party_range(const struct meeting *meeting, enum party party)
{
    int root = meeting->collective->args.root;
    return party == THE_ROOT ? (struct rank_range){root, root + 1}
                             : (struct rank_range){0, meeting->board->size};
}

enum stage { STAGE_POSTED, STAGE_REDUCED };

/* Whether all other writers have brought a piece to this stage. Where the root is no writer it
 * is the only reader, and it is left out too. */
static inline bool meeting_piece_is_ready(const struct meeting *meeting, enum stage stage,
                                          uint32_t piece)
{
    const struct board *board = meeting->board;
    int absent = meeting->writers == ALL_BUT_ROOT ? meeting->collective->args.root : board->rank;
    struct rank_range writers = party_range(meeting, meeting->writers);
    for (int rank = writers.first; rank < writers.end; rank++) {
        if (rank == board->rank || rank == absent)
            continue;
        const struct notice *notice = board_notice(board, rank, meeting->number);
        /* These pair with the releases in meeting_post() and reduce_slice(). */
        if (atomic_load_explicit(&notice->operation, memory_order_acquire) != meeting->number ||
            atomic_load_explicit(stage == STAGE_POSTED ? &notice->posted : &notice->reduced,
                                 memory_order_acquire) <= piece)
            return false;
    }
    return true;
}

/* Wakes `readers` for a piece that this rank has just brought to a stage. Where ranks share
 * cores a needless wake-up is dear, so only the last writer to get there does it. */
static inline void meeting_announce(const struct meeting *meeting, enum party readers,
                                    enum stage stage, uint32_t piece)
{
    const struct board *board = meeting->board;
    board_fence(board);
    if (board->crowded && !meeting_piece_is_ready(meeting, stage, piece))
        return;
    struct rank_range range = party_range(meeting, readers);
    for (int rank = range.first; rank < range.end; rank++)
        if (rank != board->rank)
            board_ring(board, rank);
}

/* The bytes of one block that are in a piece. Only the slices of a split differ in length. */
static inline int64_t meeting_part_bytes(const struct meeting *meeting, int block, uint32_t piece)
{
    int64_t bytes = meeting->block_bytes;
    if (meeting->splits)
        bytes = min64(bytes, meeting->collective->args.bytes - block * bytes);
    if (meeting->piece_bytes == 0)
        return bytes;
    return max64(min64(bytes - (int64_t)piece * meeting->piece_bytes, meeting->piece_bytes), 0);
}
