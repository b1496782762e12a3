#include "lib/p2p/progress.h"

#include "lib/check/sleep.h"
#include "lib/check/story.h"
#include "lib/check/trace.h"
#include "lib/object/call.h"
#include "lib/object/lock.h"
#include "lib/p2p/inbox.h"

int progress_room_wishes;

/* Tasks that are scheduled meanwhile come after `last`, and wait for the next poll. */
static bool run_tasks(void)
{
    static struct task last;
    bool moved = false;
    task_cancel(&last);
    task_schedule(&last);
    while (last.scheduled) {
        struct task *task = CONTAINER_OF(scheduled_tasks.next, struct task, link);
        task_cancel(task);
        if (task != &last)
            moved |= task->run(task);
    }
    return moved;
}

bool progress_poll(void)
{
    bool moved = inbox_poll();
    if (!list_is_empty(&scheduled_tasks))
        moved |= run_tasks();
    if (moved && calls_are(CALLS_THREADED))
        lock_wake_other_threads();
    return moved;
}

void progress_test(void)
{
    static uint32_t fruitless_polls;
    if (progress_poll()) {
        fruitless_polls = 0;
    } else if (++fruitless_polls > wait_spin_steps() &&
               (wait_policy.crowded || fruitless_polls > 8)) {
        fruitless_polls = 0;
        story_tell_if_asked();
        int depth = lock_suspend();
        wait_yield_between_polls();
        lock_resume(depth);
    }
}

static void pause_once(struct waiter *waiter)
{
    story_tell_if_asked();
    bool is_long_sleep = waiter->stage == WAIT_SLEEP;
    uint32_t armed = waiter->armed;
    if (is_long_sleep)
        sleep_begin(armed);

    uint32_t wishes = DOORBELL_ARMED | (progress_room_wishes > 0 ? DOORBELL_WANTS_ROOM : 0);
    int depth = lock_suspend();
    waiter_pause(waiter, &runtime.process->bell, wishes);
    lock_resume(depth);

    if (is_long_sleep)
        sleep_end(armed);
}

static void give_way(struct waiter *waiter)
{
    if (!calls_are(CALLS_OBSERVED)) {
        pause_once(waiter);
        return;
    }
    if (waiter->stage == WAIT_SPIN && waiter->steps == 0)
        trace_begin_waiting();
    pause_once(waiter);
    trace_count_waiting();
}

void progress_step(struct waiter *waiter)
{
    if (progress_poll())
        waiter_reset(waiter, &runtime.process->bell);
    else if (likely(!calls_are(CALLS_THREADED | CALLS_OBSERVED) && waiter_is_spinning(waiter)))
        waiter_spin(waiter);
    else
        give_way(waiter);
}

void progress_end_wait(struct waiter *waiter)
{
    waiter_reset(waiter, &runtime.process->bell);
}
