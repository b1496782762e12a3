/* Of the threads that wait at once, one is the poller, which sleeps on the process's bell. The
 * others sleep on bells of their own, until a thread that lets go of the lock finds their waits
 * over, or needs a new poller. test/models/poller.pml checks that none sleeps too long. */
#include "lib/p2p/progress.h"

#include "lib/p2p/inbox.h"
#include "lib/p2p/outbox.h"

struct waiting_thread {
    struct lock_waiter paused;
    wait_condition *is_over;
    void *subject;
    struct wait_options how;
    struct waiter waiter; /* changes outside the lock, so it is the thread's alone */
    struct doorbell own_bell;
    bool is_recorded; /* as asleep for good */
};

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
    tasks_may_move = moved;
    return moved;
}

static ALWAYS_INLINE bool poll_once(void)
{
    bool moved = inbox_poll();
    if (!list_is_empty(&scheduled_tasks))
        moved |= run_tasks();
    return moved;
}

HOT bool progress_poll(void)
{
    return poll_once();
}

bool progress_test(void)
{
    static uint32_t fruitless_polls;
    bool has_moved = poll_once();
    ANNOUNCE(polled, has_moved);
    fruitless_polls = has_moved ? 0 : fruitless_polls + 1;
    if (!wait_has_polled_enough(fruitless_polls))
        return has_moved;
    fruitless_polls = 0;
    int holds = lock_suspend();
    wait_yield_between_polls();
    lock_resume(holds);
    return true;
}

static struct waiting_thread *thread_of(struct list *link)
{
    return CONTAINER_OF(link, struct waiting_thread, paused.link);
}

static bool must_wake(struct lock_waiter *paused)
{
    struct waiting_thread *thread = thread_of(&paused->link);
    bool has_new_duties = (tasks_may_move && !list_is_empty(&scheduled_tasks)) ||
                          (outbox_room_wishes > 0 && !thread->waiter.wishes);
    return (paused == lock_poller && (has_new_duties || thread->is_recorded)) ||
           thread->is_over(thread->subject);
}

/* The poller, and those who cannot leave their waits unless it wakes. */
static int count_stuck_threads(void)
{
    int count = 1;
    LIST_FOR_EACH (link, &lock_waiters) {
        struct waiting_thread *thread = thread_of(link);
        count += thread->how.limit == WAIT_FOREVER && !thread->is_over(thread->subject);
    }
    return count;
}

/* A thread that changes bells starts its wait anew, and leaves the old bell to its new user. */
static void choose_bell(struct waiting_thread *self)
{
    struct doorbell *bell = lock_poller ? &self->own_bell : &runtime.process->bell;
    if (self->waiter.bell != bell)
        self->waiter = (struct waiter){.bell = bell};
}

static inline void restart(struct waiting_thread *self)
{
    if (unlikely(self->waiter.stage >= WAITER_NAPS))
        choose_bell(self);
    waiter_reset(&self->waiter);
}

static ALWAYS_INLINE void pause_without_lock(struct waiting_thread *self)
{
    INVARIANT(lock_holds() > 0);
    /* Where ranks share a CPU, most waits end with their first yield. */
    if (self->waiter.stage != WAITER_SPINS)
        ANNOUNCE(idle, self->how.awaited);
    choose_bell(self);
    bool is_poller = !lock_poller;
    if (is_poller)
        lock_poller = &self->paused;
    self->paused = (struct lock_waiter){.must_wake = must_wake, .bell = self->waiter.bell};
    self->waiter.wishes = is_poller && outbox_room_wishes > 0 ? DOORBELL_WANTS_ROOM : 0;
    self->is_recorded = is_poller && self->waiter.stage == WAITER_SLEEPS;
    if (self->is_recorded)
        ANNOUNCE(sleep_starting, self->waiter.armed, count_stuck_threads());

    int holds = lock_suspend_as(&self->paused);
    waiter_give_way(&self->waiter);
    lock_resume_as(&self->paused, holds);

    INVARIANT(is_poller || self->waiter.bell == &self->own_bell);
    if (self->is_recorded)
        ANNOUNCE(sleep_ended);
    /* The fence that ends a nap must come after all threads have said what to ring for. */
    if (is_poller && self->paused.was_passed && self->waiter.stage == WAITER_SLEEPS)
        waiter_enter(&self->waiter, WAITER_NAPS);
}

static ALWAYS_INLINE void pause_once(struct waiting_thread *self)
{
    if (IS_TAKEN_OVER(wait_stalled, self->waiter.stage == WAITER_SPINS && self->waiter.steps == 0,
                      self->how.is_internal)) {
        restart(self);
        return;
    }
    if (lock_is_wanted() || wait_is_for_sleeper(self->how) || !waiter_spin(&self->waiter))
        pause_without_lock(self);
    ANNOUNCE(wait_paused);
}

/* A long message comes in many polls, and must not hold up other threads until its end. */
static void let_others_in(void)
{
    if (lock_is_wanted())
        lock_pass();
    else if (!list_is_empty(&lock_waiters))
        lock_wake_due_waiters();
}

/* `moved` is the outcome of a first poll. */
HOT __attribute__((noinline)) static bool keep_waiting(wait_condition *is_over, void *subject,
                                                       struct wait_options how, bool moved)
{
    struct waiting_thread self = {.is_over = is_over, .subject = subject, .how = how};
    bool has_ended;
    for (;; moved = progress_poll()) {
        if (moved)
            restart(&self);
        else
            pause_once(&self);
        has_ended = is_over(subject);
        if (moved && !has_ended)
            let_others_in();
        if (has_ended || (how.limit != WAIT_FOREVER && self.waiter.stage >= WAITER_NAPS))
            break;
    }
    restart(&self);
    return has_ended;
}

HOT bool progress_until_slowly(wait_condition *is_over, void *subject, struct wait_options how)
{
    bool moved = progress_poll();
    return (moved && is_over(subject)) || keep_waiting(is_over, subject, how, moved);
}
