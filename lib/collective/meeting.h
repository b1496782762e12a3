/* A meeting is one collective on a board.
 *
 * A writer posts its blocks in pieces, and piece k holds the k-th part of each. A reader takes
 * piece k of all writers at once, and copies or reduces its own block of them. In a split
 * reduction the blocks are slices of the buffer: a rank reduces its slice into the gap that this
 * leaves in its own piece, and the readers then collect the slices. */
#pragma once

#include "lib/collective/collective.h"
#include "lib/collective/roles.h"

/* Of one block, unless the block is shorter or the stream too short. */
enum { SMALLEST_PIECE = 4 * KIB, LARGEST_PIECE = 32 * KIB };

struct meeting {
    struct board *board;
    const struct collective *collective;
    uint64_t number; /* 0 until it is opened */
    struct rank_range writers, readers;
    bool splits;
    bool lets_writers_go;
    struct mismatch mismatch;

    /* Writing. */
    int block_count;
    int64_t block_bytes;
    uint32_t piece_bytes, piece_count;
    uint32_t stride; /* that a piece takes of the stream */
    uint64_t position;
    shm_offset source; /* of the user's buffer, if readers use that */
    shm_offset target; /* of the user's result, if the others may write to that */
    uint32_t posted;   /* ALL_PIECES at the end */

    /* Reading. */
    uint32_t reduced, taken; /* ALL_PIECES at the end */
    bool has_own_block;      /* that is yet to be copied */
    bool is_over;
};

/* The blocking form and the nonblocking one. */
int meeting_run(struct board *board, const struct collective *collective, bool splits);
struct request *meeting_enqueue(struct board *board, const struct collective *collective,
                                bool splits);

/* It holds the datatypes until it is released, since the user may free them meanwhile. */
void meeting_init(struct meeting *meeting, struct board *board, const struct collective *collective,
                  bool splits);
void meeting_release(struct meeting *meeting);

/* Does what can be done now, and returns whether that was anything. Only a board's oldest
 * unfinished meeting may advance. */
bool meeting_advance(struct meeting *meeting);

/* Cuts this rank's input into pieces, before the meeting is opened. */
void meeting_plan(struct meeting *meeting);

/* For a writer that reads nothing. The first says whether all its pieces fit the seat now. The
 * second opens the meeting and posts them in a bundle instead, if it can get one. */
bool meeting_has_room(const struct meeting *meeting);
void meeting_post_bundle(struct meeting *meeting);

/* Its two halves, which each return whether they got anywhere. */
bool meeting_post(struct meeting *meeting);
bool meeting_take(struct meeting *meeting);

/* Of a reduction in which every rank may take a share of the work. */
static inline bool meeting_has_result_for(const struct meeting *meeting, int rank)
{
    const struct coll_args *args = &meeting->collective->args;
    return args->kind == COLL_ALLREDUCE || (meeting->splits && rank == args->root);
}

static inline bool meeting_piece_is_ready(const struct meeting *meeting, enum stage stage,
                                          uint32_t piece)
{
    return writers_reached(meeting->board, meeting->writers,
                           (struct milestone){meeting->number, stage, piece});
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
