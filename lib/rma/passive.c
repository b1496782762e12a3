/* Passive-target synchronisation: locks, flushes and MPI_Win_sync. */
#include "impl/epoch.h"
#include "lib/p2p/progress.h"
#include "lib/rma/epoch.h"
#include "lib/rma/lock.h"

enum { CALLS_PER_POLL = 16 };

/* Programs wait for each other in loops of flushes or unlocks. Such a loop must move messages
 * along, and leave the CPU to the rank that it waits for. */
static inline void poll_now_and_then(struct win *win)
{
    if (unlikely(++win->passive_calls % CALLS_PER_POLL == 0))
        progress_test();
}

int impl_win_lock(int lock_type, int rank, int assert, struct win *win)
{
    bool exclusive = lock_type == MPI_LOCK_EXCLUSIVE;
    if (unlikely(!exclusive && lock_type != MPI_LOCK_SHARED))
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
    win->epoch = EPOCH_LOCKS;
    win->lock_count++;
    target->lock = assert ? HELD_UNCHECKED : HELD_SHARED + exclusive;
    target->is_open = true;
    if (!assert)
        win_lock_target(win, rank, exclusive);
    return MPI_SUCCESS;
}

static int reject_unlocked(const struct win *win, int rank)
{
    if (!win_has_rank(win, rank))
        return win_check_null_rank(win, rank, "rank");
    return fail(MPI_ERR_RMA_SYNC, "this process has not called MPI_Win_lock on rank %d", rank);
}

int impl_win_unlock(int rank, struct win *win)
{
    if (unlikely(!win_has_rank(win, rank) || win->epoch != EPOCH_LOCKS ||
                 !win->targets[rank].is_open))
        return reject_unlocked(win, rank);
    struct target *target = &win->targets[rank];
    endpoint_complete(target->endpoint, REMOTELY);
    enum held_lock lock = target->lock;
    target->lock = HELD_NONE;
    target->is_open = false;
    if (--win->lock_count == 0)
        win->epoch = EPOCH_NONE;
    if (lock == HELD_UNCHECKED)
        epoch_order_accesses(REMOTELY);
    else
        win_unlock_target(win, rank, lock == HELD_EXCLUSIVE);
    poll_now_and_then(win);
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
    win->holds_whole = !assert;
    if (win->holds_whole)
        win_lock_whole(win);
    return MPI_SUCCESS;
}

int impl_win_unlock_all(struct win *win)
{
    if (win->epoch != EPOCH_LOCK_ALL)
        return fail(MPI_ERR_RMA_SYNC, "this process has not called MPI_Win_lock_all");
    win_complete_operations(win, REMOTELY);
    if (win->holds_whole)
        ticket_lock_release(win, win->whole, false);
    else
        epoch_order_accesses(REMOTELY);
    win->epoch = EPOCH_NONE;
    poll_now_and_then(win);
    return MPI_SUCCESS;
}

/* A rank that watches its own private memory lets the updates in, sooner than its thread would. */
static inline int end_flush(struct win *win, bool includes_self, enum completion how_far)
{
    if (includes_self && win->has_mailbox)
        progress_poll();
    epoch_order_accesses(how_far);
    poll_now_and_then(win);
    return MPI_SUCCESS;
}

static ALWAYS_INLINE int flush(struct win *win, int rank, enum completion how_far)
{
    if (unlikely(!win_has_rank(win, rank) ||
                 (win->targets[rank].lock == HELD_NONE && win->epoch != EPOCH_LOCK_ALL)))
        return reject_unlocked(win, rank);
    endpoint_complete(win->targets[rank].endpoint, how_far);
    /* Under an exclusive lock, nobody else can tell in which order the stores arrive. */
    bool is_alone = win->targets[rank].lock == HELD_EXCLUSIVE;
    return end_flush(win, rank == win->rank, is_alone ? LOCALLY : how_far);
}

static int flush_all(struct win *win, enum completion how_far)
{
    int error = epoch_check_passive(win);
    if (error)
        return error;
    win_complete_operations(win, how_far);
    return end_flush(win, true, how_far);
}

int impl_win_flush(int rank, struct win *win)
{
    return flush(win, rank, REMOTELY);
}

int impl_win_flush_local(int rank, struct win *win)
{
    return flush(win, rank, LOCALLY);
}

int impl_win_flush_all(struct win *win)
{
    return flush_all(win, REMOTELY);
}

int impl_win_flush_local_all(struct win *win)
{
    return flush_all(win, LOCALLY);
}

int impl_win_sync(struct win *win)
{
    return end_flush(win, true, REMOTELY);
}
