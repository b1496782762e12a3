#include "lib/object/lock.h"

#include "shm/os/futex.h"
#include "shm/os/thread.h"
#include "shm/wait.h"

#include <pthread.h>

/* Ending a favour takes microseconds, so a thread earns it by taking the mutex this often in a row.
 * The first thread has it at once. */
enum { TURNS_BEFORE_FAVOUR = 1000 };

THREAD_LOCAL struct lock_user lock_user = {.obstacles = LOCK_NOT_FAVOURED};
HOT_DATA _Atomic int lock_contenders;
struct list lock_waiters = LIST_INITIALIZER(lock_waiters);
HOT_DATA struct lock_waiter *lock_poller;

static pthread_key_t thread_exit;
static bool can_favour;
static bool is_favour_allowed; /* under the lock */

/* The mutex guards the three variables after it. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct lock_user *favourite;
static const struct lock_user *_Atomic latest_user; /* read without it, as a hint */
static int turns_to_go;

static bool is_favoured(void)
{
    return !(atomic_load_explicit(&lock_user.obstacles, memory_order_relaxed) & LOCK_NOT_FAVOURED);
}

static bool has_let_go(void *subject)
{
    struct lock_user *user = subject;
    /* Pairs with the release in lock_let_go(). */
    return !atomic_load_explicit(&user->holds, memory_order_acquire);
}

static void end_favour(void)
{
    if (favourite && favourite != &lock_user) {
        atomic_fetch_or_explicit(&favourite->obstacles, LOCK_NOT_FAVOURED, memory_order_relaxed);
        /* Pairs with the fence in lock_finds_no_obstacle(). */
        threads_fence();
        lock_contenders++;
        wait_until(has_let_go, favourite, NULL);
        lock_contenders--;
    }
    favourite = NULL;
}

/* A favourite wakes nobody, so there is none while another thread waits. */
static void grant_favour_if_earned(void)
{
    if (turns_to_go > 0 || !is_favour_allowed || !list_is_empty(&lock_waiters) ||
        pthread_setspecific(thread_exit, &lock_user) != 0)
        return;
    favourite = &lock_user;
    atomic_fetch_and_explicit(&lock_user.obstacles, ~(unsigned)LOCK_NOT_FAVOURED,
                              memory_order_relaxed);
}

static bool try_mutex(void *unused)
{
    (void)unused;
    return pthread_mutex_trylock(&mutex) == 0;
}

static void contend_for_mutex(void)
{
    lock_contenders++;
    if (!wait_backing_off_until(try_mutex, NULL))
        pthread_mutex_lock(&mutex);
    lock_contenders--;
}

static bool was_latest_user(void)
{
    return atomic_load_explicit(&latest_user, memory_order_relaxed) == &lock_user;
}

static void take_mutex(int holds)
{
    /* Set first, so that a signal handler's MPI_Abort cannot wait for its own thread. */
    lock_user.has_mutex = true;
    lock_let_go();
    if (!try_mutex(NULL))
        contend_for_mutex();
    end_favour();
    INVARIANT(!is_favoured());
    if (latest_user && !was_latest_user())
        turns_to_go = TURNS_BEFORE_FAVOUR;
    else if (turns_to_go > 0)
        turns_to_go--;
    atomic_store_explicit(&latest_user, &lock_user, memory_order_relaxed);
    atomic_store_explicit(&lock_user.holds, holds | LOCK_RELEASE_SLOWLY, memory_order_relaxed);
}

static int give_up_all_holds(void)
{
    int holds = lock_holds();
    lock_let_go();
    if (lock_user.has_mutex) {
        pthread_mutex_unlock(&mutex);
        lock_user.has_mutex = false;
    }
    return holds;
}

static struct lock_waiter *waiter_of(struct list *link)
{
    return CONTAINER_OF(link, struct lock_waiter, link);
}

/* Leaves the last system call to the caller, and returns its bell or NULL. A waiter whose bell is
 * not armed comes back by itself, and looks before it sleeps. */
static struct doorbell *ring_waiters(bool somebody_polls)
{
    struct doorbell *last = NULL;
    LIST_FOR_EACH (link, &lock_waiters) {
        struct lock_waiter *waiter = waiter_of(link);
        INVARIANT(waiter == lock_poller || !lock_poller || waiter->bell != lock_poller->bell);
        waiter->was_passed = true;
        if (doorbell_has(waiter->bell, DOORBELL_ARMED) && waiter->must_wake(waiter) &&
            doorbell_take_sleeper(waiter->bell)) {
            if (last)
                futex_wake_all(&last->word);
            last = waiter->bell;
        }
        somebody_polls |= waiter == lock_poller || !doorbell_has(waiter->bell, DOORBELL_ARMED);
    }
    if (somebody_polls || last || list_is_empty(&lock_waiters))
        return last;
    last = waiter_of(lock_waiters.next)->bell;
    return doorbell_take_sleeper(last) ? last : NULL;
}

void lock_wake_due_waiters(void)
{
    struct doorbell *last = ring_waiters(true);
    if (last)
        futex_wake_all(&last->word);
}

void lock_wake_all_waiters(void)
{
    LIST_FOR_EACH (link, &lock_waiters)
        doorbell_wake(waiter_of(link)->bell);
}

HOT int lock_suspend_as(struct lock_waiter *waiter)
{
    INVARIANT(lock_user.has_mutex || !lock_holds() || list_is_empty(&lock_waiters));
    struct doorbell *last = lock_user.has_mutex ? ring_waiters(waiter != NULL) : NULL;
    if (waiter)
        list_append(lock_waiters.next, &waiter->link);
    int holds = give_up_all_holds();
    /* Only now, or the sleeper could take our CPU just to find the lock held. */
    if (last)
        futex_wake_all(&last->word);
    return holds;
}

int lock_suspend(void)
{
    return lock_suspend_as(NULL);
}

void lock_acquire_slowly(void)
{
    if (lock_is_simply_held() && !is_favoured() && !lock_user.has_mutex)
        take_mutex(1);
}

void lock_acquire(void)
{
    if (!lock_acquire_quickly())
        lock_acquire_slowly();
}

/* Returns false, and does nothing, if this thread has only one hold. */
static bool drop_inner_hold(void)
{
    int holds = lock_holds() - 1;
    if (!(holds & ~LOCK_RELEASE_SLOWLY))
        return false;
    atomic_store_explicit(&lock_user.holds, holds, memory_order_relaxed);
    return true;
}

void lock_release(void)
{
    if (drop_inner_hold())
        return;
    if (lock_user.has_mutex)
        grant_favour_if_earned();
    lock_suspend();
}

void lock_allow_favour(bool is_allowed)
{
    is_favour_allowed = is_allowed && can_favour;
    if (!is_allowed)
        atomic_fetch_or_explicit(&lock_user.obstacles, LOCK_NOT_FAVOURED, memory_order_relaxed);
}

HOT void lock_resume(int holds)
{
    if (holds == 0)
        return;
    atomic_store_explicit(&lock_user.holds, holds, memory_order_relaxed);
    if (!lock_finds_no_obstacle() && !is_favoured())
        take_mutex(holds);
}

HOT void lock_resume_as(struct lock_waiter *waiter, int holds)
{
    lock_resume(holds);
    list_remove(&waiter->link);
    if (lock_poller == waiter)
        lock_poller = NULL;
}

static bool has_passed(void *unused)
{
    (void)unused;
    return !lock_is_wanted() || !was_latest_user();
}

void lock_pass(void)
{
    int holds = lock_suspend();
    wait_until(has_passed, NULL, NULL);
    lock_resume(holds);
}

/* The thread's lock_user is about to vanish. */
static void leave_for_good(void *unused)
{
    (void)unused;
    lock_suspend();
    atomic_fetch_or_explicit(&lock_user.obstacles, LOCK_NOT_FAVOURED, memory_order_relaxed);
    pthread_mutex_lock(&mutex);
    if (favourite == &lock_user)
        favourite = NULL;
    pthread_mutex_unlock(&mutex);
}

/* The child has only the thread that forked, and must neither wait for others nor wake them. */
static void release_in_child(void)
{
    list_init(&lock_waiters);
    lock_poller = NULL;
    lock_contenders = 0;
    if (!lock_user.has_mutex)
        pthread_mutex_init(&mutex, NULL);
    if (!drop_inner_hold())
        give_up_all_holds();
}

void lock_prepare(void)
{
    can_favour = threads_can_be_fenced() && pthread_key_create(&thread_exit, leave_for_good) == 0;
    pthread_atfork(lock_acquire, lock_release, release_in_child);
}
