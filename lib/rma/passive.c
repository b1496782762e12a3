/* Passive-target synchronisation: locks, flushes and MPI_Win_sync. */
#include "lib/rma/passive.h"

#include "impl/epoch.h"
#include "lib/p2p/progress.h"
#include "lib/rma/courier.h"
#include "lib/rma/epoch.h"

enum { CALLS_PER_POLL = 64 };

int64_t passive_calls_before_poll;

/* Programs wait for each other in loops of flushes or unlocks. Such a loop must move messages
 * along, and leave the CPU to the rank that it waits for. */
static void poll_now_and_then(void)
{
    if (passive_poll_is_due()) {
        passive_calls_before_poll = CALLS_PER_POLL;
        progress_test();
    }
}

static inline void open_target(struct win *win, struct target *target, bool exclusive, int assert)
{
    if (assert & MPI_MODE_NOCHECK) {
        target->lock = HELD_UNCHECKED;
    } else {
        target->lock = exclusive ? HELD_EXCLUSIVE : HELD_SHARED;
        win_lock_take(win, target, exclusive);
    }
    target->is_open = true;
}

int impl_win_lock(int lock_type, int rank, int assert, struct win *win)
{
    if (unlikely(lock_type != MPI_LOCK_EXCLUSIVE && lock_type != MPI_LOCK_SHARED))
        return fail(MPI_ERR_LOCKTYPE,
                    "lock_type is %d, which is neither MPI_LOCK_EXCLUSIVE nor MPI_LOCK_SHARED",
                    lock_type);
    int error = epoch_check_assertion(assert, MPI_MODE_NOCHECK);
    if (!error && win->epoch != EPOCH_LOCKS)
        error = epoch_check_none(win);
    if (error)
        return error;
    if (!win_has_rank(win, rank))
        return win_check_null_rank(win, rank, "rank");
    struct target *target = &win->targets[rank];
    if (unlikely(target->lock != HELD_NONE))
        return fail(MPI_ERR_RMA_SYNC,
                    "this process has locked rank %d already\n  Call MPI_Win_unlock on it first.",
                    rank);
    passive_count_lock(win);
    open_target(win, target, lock_type == MPI_LOCK_EXCLUSIVE, assert);
    return MPI_SUCCESS;
}

static int reject_unlocked(int rank)
{
    return fail(MPI_ERR_RMA_SYNC, "this process has not called MPI_Win_lock on rank %d", rank);
}

int impl_win_unlock(int rank, struct win *win)
{
    if (!win_has_rank(win, rank))
        return win_check_null_rank(win, rank, "rank");
    struct target *target = &win->targets[rank];
    if (unlikely(win->epoch != EPOCH_LOCKS || !target->is_open))
        return reject_unlocked(rank);
    courier_complete(target->courier);
    passive_close_target(win, target);
    passive_count_unlock(win);
    poll_now_and_then();
    return MPI_SUCCESS;
}

int impl_win_lock_all(int assert, struct win *win)
{
    int error = epoch_check_assertion(assert, MPI_MODE_NOCHECK);
    if (!error)
        error = epoch_check_none(win);
    if (error)
        return error;
    win->epoch = EPOCH_LOCK_ALL;
    for (int rank = 0; rank < win->size; rank++)
        open_target(win, &win->targets[rank], false, assert);
    return MPI_SUCCESS;
}

int impl_win_unlock_all(struct win *win)
{
    if (win->epoch != EPOCH_LOCK_ALL)
        return fail(MPI_ERR_RMA_SYNC, "this process has not called MPI_Win_lock_all");
    win_complete_operations(win);
    for (int rank = 0; rank < win->size; rank++)
        passive_close_target(win, &win->targets[rank]);
    win->epoch = EPOCH_NONE;
    poll_now_and_then();
    return MPI_SUCCESS;
}

static int check_locked(const struct win *win, int rank)
{
    if (!win_has_rank(win, rank))
        return win_check_null_rank(win, rank, "rank");
    return likely(win->targets[rank].lock != HELD_NONE) ? MPI_SUCCESS : reject_unlocked(rank);
}

/* A rank that watches its own private memory lets the updates in, sooner than its helper would. */
static void look_at_own_memory(const struct win *win)
{
    if (win->has_mailbox)
        progress_poll();
}

int impl_win_flush(int rank, struct win *win)
{
    int error = check_locked(win, rank);
    if (error || rank == MPI_PROC_NULL)
        return error;
    courier_complete(win->targets[rank].courier);
    passive_publish_stores();
    if (rank == win->rank)
        look_at_own_memory(win);
    poll_now_and_then();
    return MPI_SUCCESS;
}

int impl_win_flush_local(int rank, struct win *win)
{
    int error = check_locked(win, rank);
    if (error || rank == MPI_PROC_NULL)
        return error;
    courier_collect(win->targets[rank].courier);
    passive_order_fetches();
    if (rank == win->rank)
        look_at_own_memory(win);
    poll_now_and_then();
    return MPI_SUCCESS;
}

int impl_win_flush_all(struct win *win)
{
    int error = epoch_check_passive(win);
    if (error)
        return error;
    win_complete_operations(win);
    return impl_win_sync(win);
}

int impl_win_flush_local_all(struct win *win)
{
    int error = epoch_check_passive(win);
    if (error)
        return error;
    win_collect_results(win);
    passive_order_fetches();
    poll_now_and_then();
    return MPI_SUCCESS;
}

int impl_win_sync(struct win *win)
{
    look_at_own_memory(win);
    passive_publish_stores();
    poll_now_and_then();
    return MPI_SUCCESS;
}
