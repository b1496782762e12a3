/* A run is a schedule together with what it takes to execute it, once or many times. */
#pragma once

#include "dtype/cursor.h"
#include "lib/collective/board.h"
#include "lib/collective/collective.h"
#include "lib/collective/mismatch.h"
#include "lib/object/lock.h"
#include "lib/process/runtime.h"
#include "lib/process/task.h"

/* A schedule is built for buffers at made-up addresses, whose top two bits say which it is. */
enum origin { ORIGIN_SCRATCH, ORIGIN_SEND, ORIGIN_RECEIVE, ORIGIN_COUNT = 4, ORIGIN_SHIFT = 62 };

/* What is copied or reduced at a time, so that writer and reader work at once. */
enum { SMALLEST_PIECE = 4 * KIB, LARGEST_PIECE = 32 * KIB };

/* A step, and how far it has got. */
struct flow {
    /* Fixed when the run is made. Short steps need nothing beyond the start of `step`. */
    struct flow *following; /* NULL after the last */
    const int64_t *limit;   /* `passed` of the flow that it lags behind, or else ALL_BYTES */
    struct heading heading; /* that it publishes, or expects */
    int64_t bytes;          /* of its block, which is its target if it has one, or its source */
    uintptr_t start;        /* of its block if that is one run of bytes, or else 0 */
    int64_t place;          /* of its block, if the writer's blocks lie in a row */
    struct step step;
    int64_t unit_count; /* of a reduction */
    int64_t piece_bytes, staged_bytes;
    bool swaps; /* its stream may use swapped chunks */

    struct list link; /* among the pending ones */
    bool is_open;
    int64_t passed; /* bytes that it is done with, in all its blocks; ALL_BYTES at the end */

    /* Its end of one stream. */
    char *data;
    int64_t length, window_bytes;
    int64_t position, window_position;
    int64_t known_taken;
    _Atomic int64_t *written, *taken;
    shm_offset *chunks; /* the stream's, or NULL if it can have none */
    shm_offset chunk;   /* that stands in for the current pane, or 0 */

    struct message *message; /* NULL until it needs one */
    char *copy;              /* for its block if that is diverted; likewise */
    _Atomic int64_t arrived; /* stands for `written` if there is no stream */
};

/* A word of shared memory that holds the run up for as long as it stays as it is. */
struct watch {
    const _Atomic int64_t *word;
    int64_t value;
};

struct coll_run {
    struct request request;
    struct task task;

    /* Fixed when it is made. */
    uint64_t key;
    struct coll_run *next_idle;
    int64_t footprint;
    bool has_mortal_arguments; /* which the user may free while it runs */
    bool defers_reads, awaits_all, hears_from_all, is_crowded;
    int64_t piece_bytes;
    struct flow *flows, *end, *first;
    struct dtype packed;      /* the datatype without its gaps, if a kernel needs that */
    struct schedule schedule; /* whose steps have moved to `flows` */

    /* Of one call. */
    struct comm *comm;
    struct board *board; /* NULL unless it uses one */
    struct folding folding;
    uintptr_t shifts[ORIGIN_COUNT];
    enum form_index form;
    uint64_t turn; /* among the calls of its form */

    /* Of one start. */
    int64_t number;
    struct list link;  /* among the board's unfinished */
    struct flow *next; /* to start */
    struct list pending;
    int pending_sends, pending_receives;
    bool has_news; /* so it may get further with no change to `watches` */
    bool is_resting, is_awaiting_all;
    int watch_count;
    struct watch *watches;
    struct mismatch mismatch;
};

/* Where one of the schedule's addresses is in this call. */
static inline char *run_address(const struct coll_run *run, uintptr_t address)
{
    return (char *)(address + run->shifts[address >> ORIGIN_SHIFT]);
}

static inline struct buffer run_buffer(const struct coll_run *run, struct buffer buffer)
{
    buffer.base = run_address(run, (uintptr_t)buffer.base);
    return buffer;
}

static inline void run_watch(struct coll_run *run, const _Atomic int64_t *word, int64_t value)
{
    INVARIANT(run->watch_count < 2 * (run->end - run->flows));
    run->watches[run->watch_count++] = (struct watch){word, value};
}

/* For a long copy or reduction. A request keeps the lock, or a later one might divert meanwhile. */
static inline int run_suspend_lock(const struct coll_run *run, int64_t bytes)
{
    return run->form == FORM_BLOCKING ? lock_suspend_if_long(bytes) : 0;
}

static inline void run_check_length(struct coll_run *run, int rank, int64_t bytes, int64_t room)
{
    if (unlikely(bytes != room) && (bytes > room || run->schedule.needs_whole_messages))
        mismatch_note(&run->mismatch, rank, bytes, room);
}

static inline struct cursor flow_cursor(const struct coll_run *run, const struct flow *flow,
                                        struct buffer block, int64_t position)
{
    struct cursor cursor = {.base = (uintptr_t)run_address(run, flow->start)};
    if (unlikely(!flow->start))
        cursor_open(&cursor, run_buffer(run, block));
    cursor_seek(&cursor, position);
    return cursor;
}

/* The entry for the pane that it is in, or NULL if no chunk can stand in for that. */
static inline shm_offset *flow_pane(const struct flow *flow)
{
    uint64_t pane = (uint64_t)flow->window_position / SWAP_CHUNK_BYTES;
    return flow->chunks && pane < SWAPPED_PANES ? &flow->chunks[pane] : NULL;
}

static inline int64_t flow_pane_position(const struct flow *flow)
{
    return (int64_t)((uint64_t)flow->window_position % SWAP_CHUNK_BYTES);
}

/* How far it can go in one run of bytes. */
static inline int64_t flow_room(const struct flow *flow)
{
    int64_t room = flow->window_bytes - flow->window_position;
    return flow_pane(flow) ? min64(room, SWAP_CHUNK_BYTES - flow_pane_position(flow)) : room;
}

/* Moves on in a stream, and returns where it was. */
static inline char *flow_pass(struct flow *flow, int64_t bytes)
{
    char *piece = flow->data + flow->window_position;
    if (flow->chunk)
        piece = (char *)segment_at(&runtime.segment, flow->chunk) + flow_pane_position(flow);
    flow->position += bytes;
    flow->window_position += bytes;
    INVARIANT(flow->window_position <= flow->window_bytes);
    if (flow->window_position == flow->window_bytes)
        flow->window_position = 0;
    return piece;
}
