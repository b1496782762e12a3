#include "lib/rma/epoch.h"

#include "lib/p2p/progress.h"

int epoch_reject_open(const struct win *win)
{
    static const char *const explanations[] = {
        [EPOCH_START] = "MPI_Win_start is still open\n  End it with MPI_Win_complete",
        [EPOCH_LOCKS] = "MPI_Win_lock is still open\n  End it with MPI_Win_unlock",
        [EPOCH_FENCE] = "MPI_Win_fence is still open\n  End it with another MPI_Win_fence",
        [EPOCH_LOCK_ALL] = "MPI_Win_lock_all is still open\n  End it with MPI_Win_unlock_all",
    };
    return fail(MPI_ERR_RMA_SYNC, "the epoch of %s first.", explanations[win->epoch]);
}

int epoch_reject_assertion(int assertion)
{
    return fail(MPI_ERR_ASSERT,
                "assert is %d, which holds a flag that this call does not take\n"
                "  0 is always correct.",
                assertion);
}

int epoch_check_not_exposed(const struct win *win)
{
    if (!win->is_exposed)
        return MPI_SUCCESS;
    return fail(MPI_ERR_RMA_SYNC,
                "the epoch of MPI_Win_post is still open\n  End it with MPI_Win_wait first.");
}

int epoch_check_passive(const struct win *win)
{
    if (epoch_is_passive(win))
        return MPI_SUCCESS;
    return fail(MPI_ERR_RMA_SYNC, "this call needs a passive-target epoch\n"
                                  "  Call MPI_Win_lock or MPI_Win_lock_all first.");
}

struct awaited_post {
    struct awaited awaited;
    int rank;
};

static bool is_awaited_target(const struct awaited *awaited, int rank)
{
    return rank == ((const struct awaited_post *)awaited)->rank;
}

static bool has_posted(void *origin)
{
    return is_exposed_to(origin);
}

void epoch_await_post(struct win *win, int rank)
{
    struct target *target = &win->targets[rank];
    struct awaited_post post = {{win->comm, is_awaited_target, "call MPI_Win_post"}, rank};
    progress_until(
        has_posted, &target->control->origins[win->rank],
        (struct wait_options){.awaited = &post.awaited, .watches_memory = !win->has_mailbox});
    target->is_open = true;
}

int epoch_admit(struct win *win, int rank)
{
    if (epoch_opens_by_fence(win))
        return MPI_SUCCESS;
    switch (win->epoch) {
    case EPOCH_START:
        if (!bitmap_has(win->started, rank))
            return fail(MPI_ERR_RMA_SYNC, "rank %d is not in the group given to MPI_Win_start",
                        rank);
        epoch_await_post(win, rank);
        return MPI_SUCCESS;
    case EPOCH_LOCKS:
        return fail(MPI_ERR_RMA_SYNC, "rank %d is not locked\n  Call MPI_Win_lock on it first.",
                    rank);
    default:
        return fail(MPI_ERR_RMA_SYNC,
                    "no access epoch is open on the window\n"
                    "  Call MPI_Win_fence, MPI_Win_start, MPI_Win_lock or MPI_Win_lock_all first.");
    }
}
