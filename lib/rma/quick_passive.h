/* The quick forms of lock, unlock and flush; see lib/api/table/README.md. */
#pragma once

#include "lib/rma/courier.h"
#include "lib/rma/passive.h"

static inline bool quick_win_lock(int lock_type, int rank, int assert, struct win *win)
{
    bool exclusive = lock_type == MPI_LOCK_EXCLUSIVE;
    if (!win || assert || !(exclusive || lock_type == MPI_LOCK_SHARED) || !win_has_rank(win, rank))
        return false;
    struct target *target = &win->targets[rank];
    bool may_lock = win->epoch <= EPOCH_AFTER_FENCE || win->epoch == EPOCH_LOCKS;
    if (!may_lock || target->lock != HELD_NONE || !win_lock_try(win, target, exclusive))
        return false;
    passive_note_held(target, exclusive ? HELD_EXCLUSIVE : HELD_SHARED);
    passive_count_lock(win);
    return true;
}

/* Returns NULL unless the rank is locked, has no operation outstanding, and no poll is due. */
static inline struct target *idle_locked_target(struct win *win, int rank)
{
    if (!win || !win_has_rank(win, rank))
        return NULL;
    struct target *target = &win->targets[rank];
    if (target->lock == HELD_NONE || courier_is_busy(target->courier))
        return NULL;
    return passive_poll_is_due() ? NULL : target;
}

static inline bool quick_win_unlock(int rank, struct win *win)
{
    struct target *target = idle_locked_target(win, rank);
    if (!target || win->epoch != EPOCH_LOCKS)
        return false;
    passive_count_unlock(win);
    passive_close_target(win, target);
    return true;
}

static inline bool quick_win_flush(int rank, struct win *win)
{
    if (!idle_locked_target(win, rank) || (rank == win->rank && win->has_mailbox))
        return false;
    passive_publish_stores();
    return true;
}
