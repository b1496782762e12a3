/* Of the threads that wait at once, one is the poller: it alone spins, and sleeps on the process's
 * bell. The others sleep on bells of their own. Whoever lets go of the library's lock wakes those
 * whose waits are over, and appoints a new poller if the old one has gone. */
#include "lib/p2p/progress.h"

#include "lib/p2p/inbox.h"
#include "lib/p2p/outbox.h"

struct waiting_thread {
    struct lock_waiter paused;
    wait_condition *is_over;
    void *subject;
    struct wait how;
    struct waiter waiter; /* changes outside the lock, so it is the thread's alone */
    struct doorbell own_bell;
    bool was_disturbed; /* another thread has had the lock during this pause */
    bool is_recorded;   /* as asleep for good */
};

/* A paused thread, or NULL. */
static struct waiting_thread *poller;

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

bool progress_poll(void)
{
    bool moved = inbox_poll();
    if (!list_is_empty(&scheduled_tasks))
        moved |= run_tasks();
    return moved;
}

void progress_test(void)
{
    static uint32_t fruitless_polls;
    bool has_moved = progress_poll();
    ANNOUNCE(polled, has_moved);
    if (has_moved) {
        fruitless_polls = 0;
    } else if (wait_has_polled_enough(++fruitless_polls)) {
        fruitless_polls = 0;
        int holds = lock_suspend();
        wait_yield_between_polls();
        lock_resume(holds);
    }
}

static struct waiting_thread *thread_of(struct list *link)
{
    return CONTAINER_OF(link, struct waiting_thread, paused.link);
}

static bool must_wake(struct lock_waiter *paused)
{
    struct waiting_thread *thread = thread_of(&paused->link);
    thread->was_disturbed = true;
    if (!poller) {
        poller = thread;
        return true;
    }
    if (thread == poller &&
        ((tasks_may_move && !list_is_empty(&scheduled_tasks)) || thread->is_recorded ||
         (outbox_room_wishes > 0 && !thread->waiter.wishes)))
        return true;
    /* A thread that arms its bell after this looks for itself before it sleeps. */
    return doorbell_has(paused->bell, DOORBELL_ARMED) && thread->is_over(thread->subject);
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
    struct doorbell *bell = poller ? &self->own_bell : &runtime.process->bell;
    if (self->waiter.bell != bell)
        self->waiter = (struct waiter){.bell = bell};
}

static void restart(struct waiting_thread *self)
{
    if (unlikely(self->waiter.stage >= WAITER_NAPS))
        choose_bell(self);
    waiter_reset(&self->waiter);
}

static void pause_without_lock(struct waiting_thread *self)
{
    ANNOUNCE(idle, self->how.awaited);
    choose_bell(self);
    if (!poller)
        poller = self;
    self->paused = (struct lock_waiter){.must_wake = must_wake, .bell = self->waiter.bell};
    self->waiter.wishes = poller == self && outbox_room_wishes > 0 ? DOORBELL_WANTS_ROOM : 0;
    self->was_disturbed = false;
    self->is_recorded = poller == self && self->waiter.stage == WAITER_SLEEPS;
    if (self->is_recorded)
        ANNOUNCE(sleep_starting, self->waiter.armed, count_stuck_threads());

    int holds = lock_suspend_as(&self->paused);
    waiter_give_way(&self->waiter);
    lock_resume_as(&self->paused, holds);

    if (self->is_recorded)
        ANNOUNCE(sleep_ended);
    /* The fence that ends a nap must come after all threads have said what to ring for. */
    if (poller == self && self->was_disturbed && self->waiter.stage == WAITER_SLEEPS)
        waiter_enter(&self->waiter, WAITER_NAPS);
    if (poller == self)
        poller = NULL;
}

static void pause_once(struct waiting_thread *self)
{
    if (IS_OBSERVED(wait_began) && self->waiter.stage == WAITER_SPINS && self->waiter.steps == 0)
        ANNOUNCE(wait_began);
    if (poller || lock_is_wanted() || wait_is_for_sleeper(self->how) || !waiter_spin(&self->waiter))
        pause_without_lock(self);
    ANNOUNCE(wait_paused);
}

static bool is_past_limit(const struct waiting_thread *self, int64_t deadline)
{
    return self->how.limit == WAIT_AWAKE ? self->waiter.stage >= WAITER_NAPS
                                         : clock_nanoseconds() >= deadline;
}

__attribute__((noinline)) static bool keep_waiting(wait_condition *is_over, void *subject,
                                                   struct wait how)
{
    struct waiting_thread self = {.is_over = is_over, .subject = subject, .how = how};
    int64_t deadline = how.limit == WAIT_BRIEFLY ? wait_brief_deadline() : 0;
    bool has_ended;
    do {
        if (!progress_poll()) {
            pause_once(&self);
        } else {
            restart(&self);
            if (lock_is_wanted() && !is_over(subject))
                lock_pass();
        }
        has_ended = is_over(subject);
    } while (!has_ended && (how.limit == WAIT_FOREVER || !is_past_limit(&self, deadline)));
    restart(&self);
    return has_ended;
}

bool progress_until_slowly(wait_condition *is_over, void *subject, struct wait how)
{
    return (progress_poll() && is_over(subject)) || keep_waiting(is_over, subject, how);
}
