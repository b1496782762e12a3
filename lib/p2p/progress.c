#include "lib/p2p/progress.h"

#include "lib/object/call.h"
#include "lib/object/lock.h"
#include "lib/object/observer.h"
#include "lib/p2p/inbox.h"

int progress_room_wishes;
static THREAD_LOCAL const struct awaited *thread_awaits;

void progress_await(const struct awaited *awaited)
{
    thread_awaits = awaited;
}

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
        ANNOUNCE(idle, thread_awaits);
        int depth = lock_suspend();
        wait_yield_between_polls();
        lock_resume(depth);
    }
}

static void give_way(struct waiter *waiter)
{
    if (waiter->stage == WAIT_SPIN && waiter->steps == 0)
        ANNOUNCE(wait_began);
    ANNOUNCE(idle, thread_awaits);
    bool is_long_sleep = waiter->stage == WAIT_SLEEP;
    uint32_t armed = waiter->armed;
    if (is_long_sleep)
        ANNOUNCE(sleep_starting, armed);

    uint32_t wishes = DOORBELL_ARMED | (progress_room_wishes > 0 ? DOORBELL_WANTS_ROOM : 0);
    int depth = lock_suspend();
    waiter_pause(waiter, &runtime.process->bell, wishes);
    lock_resume(depth);

    if (is_long_sleep)
        ANNOUNCE(sleep_ended, armed);
    ANNOUNCE(wait_paused);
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
