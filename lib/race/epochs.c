#include "lib/race/epochs.h"

#include "lib/inspect/arguments.h"
#include "lib/race/signals.h"

static void finish_target(struct raced_window *window, int rank, enum finish finish)
{
    struct raced_target *target = &window->targets[rank];
    struct receipts *receipts = &target->unfinished;
    if (receipts->count > 0)
        receipts_finish(target->history, receipts, finish, target->gates->exposure);
}

/* The call's one target, or all if it names none. */
static void finish_accesses(struct raced_window *window, const struct call *call,
                            enum finish finish)
{
    if (!call_has(call, "rank")) {
        for (int rank = 0; rank < window->win->size; rank++)
            finish_target(window, rank, finish);
    } else if (win_has_rank(window->win, (int)call_number(call, "rank"))) {
        finish_target(window, (int)call_number(call, "rank"), finish);
    }
}

/* Under MPI_MODE_NOCHECK no lock is taken, so none orders anything. */
static enum held_lock lock_of_call(const struct raced_window *window, const struct call *call)
{
    int rank = (int)call_number(call, "rank");
    return win_has_rank(window->win, rank) ? window->win->targets[rank].lock : HELD_NONE;
}

static void release_lock(const struct raced_window *window, const struct call *call)
{
    int rank = (int)call_number(call, "rank");
    enum held_lock lock = lock_of_call(window, call);
    if (lock == HELD_SHARED)
        clock_give(gate_of(window, rank, GATE_SHARED));
    if (lock == HELD_EXCLUSIVE) {
        clock_give(gate_of(window, rank, GATE_EXCLUSIVE));
        clock_give(gate_of(window, 0, GATE_ANY_EXCLUSIVE));
    }
}

static void acquire_lock(const struct raced_window *window, const struct call *call)
{
    int rank = (int)call_number(call, "rank");
    enum held_lock lock = lock_of_call(window, call);
    if (lock == HELD_SHARED || lock == HELD_EXCLUSIVE)
        clock_learn(gate_of(window, rank, GATE_EXCLUSIVE));
    if (lock == HELD_EXCLUSIVE) {
        clock_learn(gate_of(window, rank, GATE_SHARED));
        clock_learn(gate_of(window, 0, GATE_LOCK_ALL));
    }
}

static bool holds_all_locks(const struct win *win)
{
    return win->epoch == EPOCH_LOCK_ALL && win->holds_whole;
}

static void post(const struct raced_window *window)
{
    const struct raced_target *own = &window->targets[window->win->rank];
    own->gates->exposure = exposure_begin(own->history);
    clock_give(gate_of(window, window->win->rank, GATE_POST));
}

static void complete(struct raced_window *window, const struct call *call)
{
    finish_accesses(window, call, FINISH_EXPOSURE);
    BITMAP_FOR_EACH (rank, window->win->started, window->win->size)
        clock_give(gate_of(window, rank, GATE_COMPLETE));
}

static void end_exposure(const struct raced_window *window)
{
    const struct raced_target *own = &window->targets[window->win->rank];
    exposure_end(own->history, own->gates->exposure);
    clock_learn(gate_of(window, window->win->rank, GATE_COMPLETE));
}

/* MPI_Win_sync is what a program calls around the loads and stores by which it waits. */
static void synchronize_copies(const struct raced_window *window)
{
    if (raced_window_is_shared(window)) {
        clock_give(gate_of(window, 0, GATE_SYNC));
        clock_learn(gate_of(window, 0, GATE_SYNC));
    }
    signals_learn_as_poller(window->targets[window->win->rank].signals);
}

void epochs_enter(struct raced_window *window, const struct call *call)
{
    const struct win *win = window->win;
    if (call_is(call, "Win_flush Win_flush_all Win_unlock* Win_fence Win_free"))
        finish_accesses(window, call, FINISH_ALL);
    else if (call_is(call, "Win_flush_local*"))
        finish_accesses(window, call, FINISH_READS);

    if (call_is(call, "Win_unlock"))
        release_lock(window, call);
    else if (call_is(call, "Win_unlock_all") && holds_all_locks(win))
        clock_give(gate_of(window, 0, GATE_LOCK_ALL));
    else if (call_is(call, "Win_post") && !win->is_exposed)
        post(window);
    else if (call_is(call, "Win_complete") && win->epoch == EPOCH_START)
        complete(window, call);
    else if (call_is(call, "Win_sync"))
        synchronize_copies(window);
}

static void learn_of_posts(const struct raced_window *window)
{
    BITMAP_FOR_EACH (rank, window->win->started, window->win->size)
        if (window->win->targets[rank].is_open)
            clock_learn(gate_of(window, rank, GATE_POST));
}

void epochs_leave(struct raced_window *window, const struct call *call)
{
    if (call_is(call, "Win_lock"))
        acquire_lock(window, call);
    else if (call_is(call, "Win_lock_all") && holds_all_locks(window->win))
        clock_learn(gate_of(window, 0, GATE_ANY_EXCLUSIVE));
    else if (call_is(call, "Win_start"))
        learn_of_posts(window);
    else if (call_is(call, "Win_wait Win_test") && !window->win->is_exposed)
        end_exposure(window);
}
