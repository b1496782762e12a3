/* What the search for races keeps about each window. Windows that span jobs have none of it. */
#pragma once

#include "lib/object/call.h"
#include "lib/race/history.h"
#include "lib/rma/window.h"

/* The vectors by which a member's window passes order on. */
enum gate {
    GATE_EXCLUSIVE, /* from the release of its lock */
    GATE_SHARED,
    GATE_POST,
    GATE_COMPLETE,
    /* Those of rank 0 stand for the whole window. */
    GATE_ANY_EXCLUSIVE,
    GATE_LOCK_ALL,
    GATE_SYNC,
    GATE_COUNT,
};

struct gates {
    _Atomic uint64_t exposure; /* the latest, as the member's history numbers it */
    vector_time vectors[];
};

struct raced_target {
    struct history *history;
    struct signals *signals;
    struct gates *gates;
    struct receipts unfinished; /* this rank's accesses to it */

    /* The source of this rank's latest put to it, and how often a source had changed by the next.
     */
    const void *put_source;
    uint64_t put_fingerprint, put_generation;
};

struct raced_window {
    struct map_node node;
    struct win *win; /* NULL during MPI_Win_free */
    int size;
    shm_offset own_gates;
    unsigned orderings;
    bool needs_same_op;
    struct map parts; /* belongs to memory.c */
    struct raced_target targets[];
};

static inline bool raced_window_is_shared(const struct raced_window *window)
{
    return window->win->flavor == MPI_WIN_FLAVOR_SHARED;
}

static inline vector_time *gate_of(const struct raced_window *window, int rank, enum gate gate)
{
    return window->targets[rank].gates->vectors + gate * vector_length();
}

/* The window that the call is passed, makes or frees, or NULL. */
struct win *call_win(const struct call *call);
struct raced_window *raced_window_of(const struct win *win);

/* Collective. */
struct raced_window *raced_window_create(struct win *win);
void raced_window_read_hints(struct raced_window *window);

/* Once no member uses it. The window itself may be gone. */
void raced_window_destroy(struct raced_window *window);
