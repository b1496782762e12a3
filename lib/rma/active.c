/* Active-target synchronisation: fences, and post, start, complete and wait. */
#include "impl/epoch.h"
#include "lib/collective/internal.h"
#include "lib/p2p/progress.h"
#include "lib/rma/epoch.h"

#include <stdlib.h>

int impl_win_fence(int assert, struct win *win)
{
    int error =
        epoch_check_assertion(assert, MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE |
                                          MPI_MODE_NOSUCCEED | MPI_MODE_NOCHECK);
    if (!error && win->epoch != EPOCH_FENCE)
        error = epoch_check_none(win);
    if (!error)
        error = epoch_check_not_exposed(win);
    if (error)
        return error;
    if (unlikely(win->epoch == EPOCH_FENCE && (assert &MPI_MODE_NOPRECEDE)) && !tolerates_habits())
        return fail(MPI_ERR_RMA_SYNC, "MPI_MODE_NOPRECEDE is asserted, but this fence completes "
                                      "operations\n  Leave the assertion out.");
    win_complete_operations(win, REMOTELY);
    comm_barrier(win->comm);
    win->epoch = (assert &MPI_MODE_NOSUCCEED) ? EPOCH_NONE : EPOCH_AFTER_FENCE;
    return MPI_SUCCESS;
}

static int find_partners(const struct win *win, const struct group *group, bitmap *partners)
{
    int error = MPI_SUCCESS;
    int *ranks = group_translate(group, win->comm->group);
    memset(partners, 0, bitmap_words(win->size) * sizeof *partners);
    for (int i = 0; i < group->size && !error; i++)
        if (ranks[i] == MPI_UNDEFINED)
            error = fail(MPI_ERR_GROUP, "member %d of the group is not in the window", i);
        else
            bitmap_add(partners, ranks[i]);
    free(ranks);
    return error;
}

/* Each count has one writer. The release pairs with the acquires in is_exposed_to(). */
static void count_one_more(_Atomic uint32_t *count)
{
    uint32_t before = atomic_load_explicit(count, memory_order_relaxed);
    atomic_store_explicit(count, before + 1, memory_order_release);
}

/* A rank that reads the old value only leaves its wait to the first access. */
static void clear_started_before_posting(struct win *win)
{
    _Atomic bool *flag = &win_own_target(win)->control->started_before_posting;
    if (atomic_load_explicit(flag, memory_order_relaxed))
        atomic_store_explicit(flag, false, memory_order_relaxed);
}

int impl_win_post(struct group *group, int assert, struct win *win)
{
    int error = epoch_check_assertion(assert, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT);
    if (!error)
        error = epoch_check_not_exposed(win);
    if (!error && win->epoch == EPOCH_FENCE)
        error = epoch_reject_open(win);
    if (!error)
        error = find_partners(win, group, win->posted);
    if (error)
        return error;
    win->is_exposed = true;
    clear_started_before_posting(win);
    BITMAP_FOR_EACH (origin, win->posted, win->size) {
        count_one_more(&win_own_target(win)->control->origins[origin].posts);
        win_ring(win, origin);
    }
    return MPI_SUCCESS;
}

/* MPICH and Open MPI wait in MPI_Win_start, so programs go on to use a shared window's memory
 * directly. Ranks that all start before they post would wait for each other, so for them the wait
 * moves to the first access. Of two that each set their flag and then read the other's, at least
 * one sees it, because both steps are sequentially consistent. */
static void await_posts(struct win *win)
{
    if (!win->is_exposed)
        atomic_store(&win_own_target(win)->control->started_before_posting, true);
    BITMAP_FOR_EACH (rank, win->started, win->size)
        if (win->is_exposed || !atomic_load(&win->targets[rank].control->started_before_posting))
            epoch_await_post(win, rank);
}

int impl_win_start(struct group *group, int assert, struct win *win)
{
    int error = epoch_check_assertion(assert, MPI_MODE_NOCHECK);
    if (!error)
        error = epoch_check_none(win);
    if (!error)
        error = find_partners(win, group, win->started);
    if (error)
        return error;
    win->epoch = EPOCH_START;
    if (!(assert &MPI_MODE_NOCHECK) && !IS_TAKEN_OVER(epoch_synchronizing))
        await_posts(win);
    return MPI_SUCCESS;
}

int impl_win_complete(struct win *win)
{
    if (win->epoch != EPOCH_START)
        return fail(MPI_ERR_RMA_SYNC, "there is no MPI_Win_start to complete");
    win_complete_operations(win, REMOTELY);
    BITMAP_FOR_EACH (rank, win->started, win->size) {
        win->targets[rank].is_open = false;
        count_one_more(&win->targets[rank].control->origins[win->rank].completes);
        win_ring(win, rank);
    }
    clear_started_before_posting(win);
    win->epoch = EPOCH_NONE;
    return MPI_SUCCESS;
}

static bool origins_are_done(void *subject)
{
    struct win *win = subject;
    BITMAP_FOR_EACH (origin, win->posted, win->size)
        if (is_exposed_to(&win_own_target(win)->control->origins[origin]))
            return false;
    return true;
}

struct awaited_origins {
    struct awaited awaited;
    const struct control *control;
};

static bool is_awaited_origin(const struct awaited *awaited, int rank)
{
    return is_exposed_to(&((const struct awaited_origins *)awaited)->control->origins[rank]);
}

int impl_win_test(struct win *win, int *flag)
{
    if (!win->is_exposed)
        return fail(MPI_ERR_RMA_SYNC, "there is no MPI_Win_post to wait for");
    if (!origins_are_done(win))
        progress_test();
    *flag = origins_are_done(win);
    win->is_exposed = !*flag;
    return MPI_SUCCESS;
}

int impl_win_wait(struct win *win)
{
    struct awaited_origins origins = {{win->comm, is_awaited_origin, "call MPI_Win_complete"},
                                      win_own_target(win)->control};
    progress_until(
        origins_are_done, win,
        (struct wait_options){.awaited = &origins.awaited, .watches_memory = !win->has_mailbox});
    int is_done;
    return impl_win_test(win, &is_done);
}
