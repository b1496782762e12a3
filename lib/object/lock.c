#include "lib/object/lock.h"

#include "lib/object/call.h"
#include "lib/process/runtime.h"
#include "shm/os/thread.h"

#include <pthread.h>
#include <unistd.h>

enum {
    /* Ending a favour takes microseconds, so a thread earns it by taking the mutex this often in
     * a row. The first thread has it at once. */
    TURNS_BEFORE_FAVOUR = 1000,
    NAP_MICROSECONDS = 20,
};

THREAD_LOCAL struct lock_user lock_user = {.obstacles = LOCK_NOT_FAVOURED};

static pthread_key_t thread_exit;
static bool can_favour;
static bool is_favour_allowed; /* under the lock */

/* The mutex guards the three variables after it. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct lock_user *favourite;
static const struct lock_user *latest_user;
static int turns_to_go;

static bool is_favoured(void)
{
    return !(atomic_load_explicit(&lock_user.obstacles, memory_order_relaxed) & LOCK_NOT_FAVOURED);
}

/* Pairs with the releases in lock_let_go() and lock_end_brief_hold(). */
static bool is_holding(struct lock_user *user)
{
    return atomic_load_explicit(&user->holds, memory_order_acquire) ||
           atomic_load_explicit(&user->has_brief_hold, memory_order_acquire);
}

static void end_favour(void)
{
    if (favourite && favourite != &lock_user) {
        atomic_fetch_or_explicit(&favourite->obstacles, LOCK_NOT_FAVOURED, memory_order_relaxed);
        /* Pairs with the fence in lock_finds_no_obstacle(). */
        threads_fence();
        while (is_holding(favourite))
            usleep(NAP_MICROSECONDS);
    }
    favourite = NULL;
}

/* Follows a ring of the bell, so a thread that sleeps in MPI will come and end the favour. That is
 * why the favourite need not wake anyone. */
static void grant_favour_if_earned(void)
{
    if (turns_to_go > 0 || !is_favour_allowed || pthread_setspecific(thread_exit, &lock_user) != 0)
        return;
    favourite = &lock_user;
    atomic_fetch_and_explicit(&lock_user.obstacles, ~(unsigned)LOCK_NOT_FAVOURED,
                              memory_order_relaxed);
}

static void take_mutex(int holds)
{
    /* Set first, so that a signal handler's MPI_Abort cannot wait for its own thread. */
    lock_user.has_mutex = true;
    lock_let_go();
    pthread_mutex_lock(&mutex);
    end_favour();
    if (latest_user && latest_user != &lock_user)
        turns_to_go = TURNS_BEFORE_FAVOUR;
    else if (turns_to_go > 0)
        turns_to_go--;
    latest_user = &lock_user;
    atomic_store_explicit(&lock_user.holds, holds | LOCK_RELEASE_SLOWLY, memory_order_relaxed);
}

static void give_up_all_holds(void)
{
    lock_let_go();
    if (lock_user.has_mutex) {
        pthread_mutex_unlock(&mutex);
        lock_user.has_mutex = false;
    }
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

void lock_wake_other_threads(void)
{
    if (calls_are(CALLS_THREADED))
        doorbell_wake(&runtime.process->bell);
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
    if (lock_user.has_mutex) {
        lock_wake_other_threads();
        grant_favour_if_earned();
    }
    give_up_all_holds();
}

void lock_allow_favour(bool is_allowed)
{
    is_favour_allowed = is_allowed && can_favour;
    if (!is_allowed)
        atomic_fetch_or_explicit(&lock_user.obstacles, LOCK_NOT_FAVOURED, memory_order_relaxed);
}

int lock_suspend(void)
{
    int holds = lock_holds();
    give_up_all_holds();
    return holds;
}

void lock_resume(int holds)
{
    if (holds == 0)
        return;
    atomic_store_explicit(&lock_user.holds, holds, memory_order_relaxed);
    if (!lock_finds_no_obstacle() && !is_favoured())
        take_mutex(holds);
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
