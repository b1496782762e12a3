/* The course of a meeting, blocking or not. */
#include "lib/collective/meeting.h"

#include "lib/api/call.h"
#include "lib/api/status.h"
#include "lib/p2p/progress.h"

#include <stdlib.h>

static const struct pattern {
    enum party writers, readers;
    bool has_block_per_reader;
    bool keeps_own_block;
} patterns[COLL_KIND_COUNT] = {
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

void meeting_init(struct meeting *meeting, struct board *board, const struct collective *collective,
                  bool splits)
{
    const struct coll_args *args = &collective->args;
    const struct pattern *pattern = &patterns[args->kind];
    meeting->board = board;
    meeting->collective = collective;
    meeting->number = 0;
    meeting->signature = (uint32_t)args->root << 8 | args->kind;
    meeting->writers = splits ? EVERYONE : pattern->writers;
    meeting->readers = splits ? EVERYONE : pattern->readers;
    meeting->splits = splits;
    meeting->mismatch.error_class = MPI_SUCCESS;
    meeting->block_count = splits || pattern->has_block_per_reader ? board->size : 1;
    meeting->posted = party_has(meeting->writers, args->rank, args->root) ? 0 : ALL_PIECES;
    meeting->taken = party_has(meeting->readers, args->rank, args->root) ? 0 : ALL_PIECES;
    meeting->reduced = 0;
    meeting->has_own_block = pattern->keeps_own_block && !args->in_place &&
                             (pattern->writers == EVERYONE || args->rank == args->root);
    meeting->is_over = false;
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
    /* Those who read the user's buffer must be done before the user has it back. */
    meeting->is_over = is_through && (!meeting->source ||
                                      board_readers_passed(meeting->board, meeting->number, 0));
    return moved || meeting->is_over;
}

/* The user may free the datatypes once the call has returned, or from another thread. */
static void hold_types(const struct coll_args *args)
{
    if (args->send.first.type)
        dtype_retain(args->send.first.type);
    if (args->receive.first.type)
        dtype_retain(args->receive.first.type);
}

static void release_types(const struct coll_args *args)
{
    if (args->send.first.type)
        dtype_release(args->send.first.type);
    if (args->receive.first.type)
        dtype_release(args->receive.first.type);
}

struct queued_meeting {
    struct request request;
    struct list link;
    struct collective collective;
    struct meeting meeting;
};

/* The latest to have been freed, so that one after another needs no allocation. */
static struct queued_meeting *spare;

static int report(struct request *request, MPI_Status *status)
{
    status_fill_empty(status);
    return mismatch_report(&((struct queued_meeting *)request)->meeting.mismatch);
}

static int destroy(struct request *request)
{
    struct queued_meeting *queued = (struct queued_meeting *)request;
    release_types(&queued->collective.args);
    if (spare)
        free(queued);
    else
        spare = queued;
    return MPI_SUCCESS;
}

static bool run_queue(struct task *task)
{
    struct board *board = CONTAINER_OF(task, struct board, task);
    struct queued_meeting *oldest = CONTAINER_OF(board->queue.next, struct queued_meeting, link);
    bool moved = false;
    while (!oldest->meeting.is_over && meeting_advance(&oldest->meeting))
        moved = true;
    if (oldest->meeting.is_over)
        list_remove(&oldest->link);
    if (!list_is_empty(&board->queue))
        task_schedule(task);
    /* This comes last, because the communicator and its board may go with the request. */
    if (oldest->meeting.is_over)
        request_complete(&oldest->request);
    return moved;
}

static struct request *enqueue(struct board *board, const struct collective *collective,
                               bool splits)
{
    static const struct request_class class = {.report = report, .destroy = destroy};
    struct queued_meeting *queued = spare ? spare : allocate(sizeof *queued);
    spare = NULL;
    queued->collective = *collective;
    meeting_init(&queued->meeting, board, &queued->collective, splits);
    bool is_first = list_is_empty(&board->queue);
    if (is_first)
        meeting_advance(&queued->meeting);

    hold_types(&collective->args);
    request_init(&queued->request, &class, &collective->comm->object);
    queued->request.complete = queued->meeting.is_over;
    if (!queued->meeting.is_over) {
        list_append(&board->queue, &queued->link);
        board->task.run = run_queue;
        if (is_first)
            run_queue(&board->task);
    }
    return &queued->request;
}

/* Watches for the next piece for a moment, which notices it sooner than the progress loop does. */
static void glance(const struct meeting *meeting)
{
    if (meeting->number == 0 || meeting->taken == ALL_PIECES || calls_are(CALLS_THREADED))
        return;
    for (uint32_t steps = wait_spin_steps() / 4;
         steps > 0 && !meeting_piece_is_ready(meeting, STAGE_POSTED, meeting->taken); steps--)
        cpu_relax();
}

static int run_to_end(struct board *board, const struct collective *collective, bool splits)
{
    struct meeting meeting;
    meeting_init(&meeting, board, collective, splits);
    meeting_advance(&meeting);
    hold_types(&collective->args);
    while (!meeting.is_over) {
        if (meeting.posted == ALL_PIECES && !meeting.has_own_block)
            glance(&meeting);
        PROGRESS_UNTIL(meeting_advance(&meeting));
    }
    release_types(&collective->args);
    return mismatch_report(&meeting.mismatch);
}

int meeting_launch(struct board *board, const struct collective *collective, bool splits,
                   struct request **request)
{
    if (request) {
        *request = enqueue(board, collective, splits);
        return MPI_SUCCESS;
    }
    if (unlikely(!list_is_empty(&board->queue)))
        PROGRESS_UNTIL(list_is_empty(&board->queue));
    return run_to_end(board, collective, splits);
}
