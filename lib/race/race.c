#include "lib/race/race.h"

#include "lib/inspect/sites.h"
#include "lib/inspect/watch.h"
#include "lib/object/observer.h"
#include "lib/race/buffers.h"
#include "lib/race/collectives.h"
#include "lib/race/epochs.h"
#include "lib/race/followers.h"
#include "lib/race/memory.h"
#include "lib/race/messages.h"
#include "lib/race/operations.h"
#include "lib/race/signals.h"
#include "lib/race/sweeps.h"
#include "shm/settings/settings.h"

#define WINDOW_CONSTRUCTORS "Win_create Win_create_dynamic Win_allocate*"

struct followed_free {
    struct follower follower;
    struct raced_window *window;
};

/* The call may have failed, and then the window lives on. */
static void end_free(struct follower *follower)
{
    struct raced_window *window = ((struct followed_free *)follower)->window;
    window->win = (struct win *)object_find(OBJECT_WIN, (uint32_t)window->node.key.number);
    if (window->win)
        return;
    memory_remove_window(window);
    raced_window_destroy(window);
}

static void enter_window_call(struct raced_window *window, const struct call *call)
{
    if (call_has(call, "target_rank"))
        operation_enter(window, call);
    else
        epochs_enter(window, call);
    if (!call_is(call, "Win_free"))
        return;
    struct followed_free *freed = allocate(sizeof *freed);
    *freed = (struct followed_free){{.completed = end_free}, window};
    window->win = NULL;
    follow_call(&freed->follower, call);
}

/* For a program that does not tell of its loads. It may have polled its memory at any time, and
 * has likely done so next to a polling call. */
static void allow_for_polling(const struct call *call)
{
    static bool follows_polling_call, follows_sync;
    struct history *history = segment_at(&runtime.segment, history_offset());
    bool is_polling_call = call_is(call, POLLING_CALLS), is_sync = call_is(call, "Win_sync");
    signals_suspect_polling();
    if (follows_sync)
        signals_learn_as_poller(segment_at(&runtime.segment, signals_offset()));
    if (is_polling_call || follows_polling_call)
        history_witness_flags(history, !is_sync && !follows_sync);
    follows_polling_call = is_polling_call;
    follows_sync = is_sync;
}

static void enter(struct call *call, int *outcome)
{
    (void)outcome;
    if (calls_are(CALLS_NOT_READY))
        return;
    if (checked_runtime())
        sweeps_settle(call);
    else if (memory_has_windows())
        allow_for_polling(call);
    buffers_enter(call);
    clock_tick();
    if (call_is(call, WINDOW_CONSTRUCTORS)) {
        clocks_start();
    } else {
        struct raced_window *window = raced_window_of(call_win(call));
        if (window)
            enter_window_call(window, call);
    }
    followers_enter(call);
    meetings_enter(call);
    message_order_enter(call);
}

static void follow_change(struct raced_window *window, const struct call *call)
{
    struct run memory = {call_number(call, "base"), call_number(call, "size")};
    if (call_is(call, "Win_attach"))
        memory_attach(window, memory);
    else if (call_is(call, "Win_detach"))
        memory_detach(window, memory.offset);
    else if (call_is(call, "Win_set_info"))
        raced_window_read_hints(window);
}

static void leave_window_call(struct win *win, const struct call *call, bool succeeded)
{
    struct raced_window *window = raced_window_of(win);
    if (comm_spans_jobs(win->comm)) {
        clock_learn_from_all();
    } else if (call_is(call, WINDOW_CONSTRUCTORS)) {
        memory_add_window(raced_window_create(win));
    } else if (window && call_has(call, "target_rank")) {
        operation_leave(window, call, succeeded);
    } else if (window && succeeded) {
        epochs_leave(window, call);
        follow_change(window, call);
    }
}

static void leave(struct call *call, int *outcome)
{
    if (calls_are(CALLS_NOT_READY))
        return;
    if (checked_runtime())
        sweeps_settle(call);
    bool succeeded = *outcome == MPI_SUCCESS;
    struct win *win = succeeded || !call_is(call, WINDOW_CONSTRUCTORS) ? call_win(call) : NULL;
    if (win)
        leave_window_call(win, call, succeeded);
    followers_leave(call, succeeded);
    if (!succeeded)
        return;
    message_order_leave(call);
    buffers_leave(call);
}

void race_start(void)
{
    if (!setting_number(SETTING_CHECK))
        return;
    sites_follow_scripts();
    OBSERVE(call_starting, enter);
    OBSERVE(call_ending, leave);
    meetings_start();
    message_order_start();
}
