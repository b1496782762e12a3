/* The course of a meeting. */
#include "lib/collective/meeting.h"

#include "lib/object/call.h"
#include "lib/p2p/progress.h"

enum { IMPATIENT_NAPS = 11 };

void meeting_init(struct meeting *meeting, struct board *board, const struct collective *collective,
                  bool splits)
{
    const struct coll_args *args = &collective->args;
    struct pattern pattern =
        splits ? (struct pattern){EVERYONE, EVERYONE, true, false} : pattern_of(args->kind);
    meeting->board = board;
    meeting->collective = collective;
    meeting->number = 0;
    meeting->writers = party_range(pattern.writers, args->size, args->root);
    meeting->readers = party_range(pattern.readers, args->size, args->root);
    meeting->splits = splits;
    meeting->lets_writers_go = lets_writers_go(args, splits, board->stream_bytes);
    meeting->mismatch = (struct mismatch){0};
    meeting->block_count = pattern.has_block_per_reader ? args->size : 1;
    meeting->posted = party_has(pattern.writers, args->rank, args->root) ? 0 : ALL_PIECES;
    meeting->taken = party_has(pattern.readers, args->rank, args->root) ? 0 : ALL_PIECES;
    meeting->reduced = 0;
    meeting->has_own_block = copies_own_block(pattern, args);
    meeting->is_over = false;
    meeting_plan(meeting);
    dtype_retain(args->send.first.type);
    dtype_retain(args->receive.first.type);
}

void meeting_release(struct meeting *meeting)
{
    dtype_release(meeting->collective->args.send.first.type);
    dtype_release(meeting->collective->args.receive.first.type);
}

static void copy_own_block(struct meeting *meeting)
{
    const struct coll_args *args = &meeting->collective->args;
    struct buffer source = block_at(&args->send, args->rank);
    struct buffer target = block_at(&args->receive, args->rank);
    int64_t bytes = buffer_bytes(source);
    if (unlikely(bytes > buffer_bytes(target)))
        mismatch_note(&meeting->mismatch, args->rank, bytes, buffer_bytes(target));
    if (bytes <= buffer_bytes(target) && buffer_is_dense(source) && buffer_is_dense(target))
        copy_bytes(buffer_start(target), buffer_start(source), (size_t)bytes);
    else
        buffer_copy(target, source);
    meeting->has_own_block = false;
}

static bool may_leave(const struct meeting *meeting)
{
    /* Those who use the user's buffers must be done before the user has them back. */
    if (meeting->source || meeting->target)
        return board_readers_passed(meeting->board, meeting->number, 0);
    /* Long data might not have fitted the stream, so it waits for all even when it did. */
    bool heard_from_all = meeting->splits || !goes_one_way(meeting->collective->args.kind);
    return meeting->lets_writers_go || heard_from_all ||
           board_readers_began(meeting->board, meeting->number);
}

bool meeting_advance(struct meeting *meeting)
{
    bool moved = false;
    if (meeting->number == 0 || meeting->posted != ALL_PIECES)
        moved = meeting_post(meeting);
    if (meeting->number == 0)
        return false;
    if (meeting->taken != ALL_PIECES)
        moved |= meeting_take(meeting);

    /* Nobody waits for this copy, so it comes last, or fills a pause. */
    bool is_through = meeting->posted == ALL_PIECES && meeting->taken == ALL_PIECES;
    if (meeting->has_own_block && (is_through || !moved)) {
        copy_own_block(meeting);
        moved = true;
    }
    meeting->is_over = is_through && may_leave(meeting);
    return moved || meeting->is_over;
}

static bool has_next_piece(void *subject)
{
    const struct meeting *meeting = subject;
    return meeting->number == 0 || meeting->taken == ALL_PIECES ||
           meeting_piece_is_ready(meeting, STAGE_POSTED, meeting->taken);
}

static bool has_room(void *meeting)
{
    return meeting_has_room(meeting);
}

static bool has_advanced(void *meeting)
{
    return meeting_advance(meeting);
}

/* Readers that are merely slower soon make room, and waiting for them is cheaper than bundles.
 * Those that stay away may be waiting for this rank. So it waits for less than one nap, which ends
 * by itself, and after a wait in vain it does not wait at all for a while. */
static bool await_room(struct meeting *meeting)
{
    struct board *board = meeting->board;
    int64_t now = clock_nanoseconds();
    if (now < board->impatient_until)
        return false;
    if (progress_until(has_room, meeting, (struct wait){.limit = WAIT_BRIEFLY}))
        return true;
    board->impatient_until = now + IMPATIENT_NAPS * (clock_nanoseconds() - now);
    return false;
}

int meeting_run(struct board *board, const struct collective *collective, bool splits)
{
    struct meeting meeting;
    meeting_init(&meeting, board, collective, splits);
    if (meeting.lets_writers_go && meeting.posted != ALL_PIECES && !meeting_has_room(&meeting) &&
        !await_room(&meeting))
        meeting_post_bundle(&meeting);
    while (!meeting.is_over) {
        if (meeting.posted == ALL_PIECES && !meeting.has_own_block)
            progress_until(has_next_piece, &meeting,
                           (struct wait){.watches_memory = true, .limit = WAIT_SPINNING});
        progress_until(has_advanced, &meeting, (struct wait){0});
    }
    meeting_release(&meeting);
    return mismatch_report(&meeting.mismatch);
}
