/* The library's one lock, which every call holds at every thread level. It is recursive, because
 * callbacks may call MPI.
 *
 * Most programs call MPI from one thread, so the lock favours a thread that has had it to itself
 * for a while. That thread only counts its holds, with no mutex and no fence. Any other takes the
 * mutex, ends the favour, imposes the missing fence from outside, and waits for the count to reach
 * zero.
 *
 * The lock is for bookkeeping. Waits, long copies and the program's own functions run without. */
#pragma once

#include "shm/base/list.h"
#include "shm/doorbell.h"

#include <stdatomic.h>

enum { LOCK_LONG_BYTES = 32 * KIB };

enum { LOCK_NOT_FAVOURED = 1, LOCK_DIVERTED = 2 };

/* Added to the count of holds until the last one goes, so that no release is a quick one. */
enum { LOCK_RELEASE_SLOWLY = 1 << 30 };

/* Only its thread changes one of these, except that another may end its favour. */
extern THREAD_LOCAL struct lock_user {
    _Atomic int holds;
    _Atomic unsigned obstacles; /* to taking the lock quickly */
    bool has_mutex;
    struct call
        *call; /* see call.h; it lies here so that a binding needs one thread-local offset */
} lock_user;

static inline int lock_holds(void)
{
    return atomic_load_explicit(&lock_user.holds, memory_order_relaxed);
}

static inline bool lock_finds_no_obstacle(void)
{
    /* Pairs with threads_fence() in end_favour(): either that thread sees the hold that we have
     * just noted, or we see that our favour has ended. */
    atomic_signal_fence(memory_order_seq_cst);
    return likely(!atomic_load_explicit(&lock_user.obstacles, memory_order_relaxed));
}

/* The two halves of lock_acquire(). Call the second if the first returns false. */
static inline bool lock_acquire_quickly(void)
{
    atomic_store_explicit(&lock_user.holds, lock_holds() + 1, memory_order_relaxed);
    return lock_finds_no_obstacle();
}

void lock_acquire_slowly(void);

void lock_acquire(void);

/* If this is true, lock_let_go() does all that lock_release() would. */
static inline bool lock_is_simply_held(void)
{
    return lock_holds() == 1;
}

static inline void lock_let_go(void)
{
    /* Pairs with the acquire in has_let_go(). */
    atomic_store_explicit(&lock_user.holds, 0, memory_order_release);
}

/* Makes lock_is_simply_held() false until this thread's last hold goes. */
static inline void lock_insist_on_slow_release(void)
{
    atomic_store_explicit(&lock_user.holds, lock_holds() | LOCK_RELEASE_SLOWLY,
                          memory_order_relaxed);
}

/* Also wakes the threads whose waits this one has ended. */
void lock_release(void);

/* From now on lock_acquire_quickly() fails in this thread, which may be favoured all the same. */
static inline void lock_divert_this_thread(void)
{
    if (!(atomic_load_explicit(&lock_user.obstacles, memory_order_relaxed) & LOCK_DIVERTED))
        atomic_fetch_or_explicit(&lock_user.obstacles, LOCK_DIVERTED, memory_order_relaxed);
}

/* Call under the lock. While this is off, as it is at first, no thread is favoured. */
void lock_allow_favour(bool is_allowed);

/* Gives the lock up around a wait, a slow system call or a callback, if this thread holds it.
 * Any object that the caller holds no reference to may be gone afterwards. */
int lock_suspend(void);
void lock_resume(int holds);

/* For a copy or a reduction of so many bytes. Pass the result to lock_resume(). */
static inline int lock_suspend_if_long(int64_t bytes)
{
    return unlikely(bytes >= LOCK_LONG_BYTES) ? lock_suspend() : 0;
}

extern HIDDEN _Atomic int lock_contenders;

/* Long work that needs the lock goes in pieces, and breaks off when this is true. */
static inline bool lock_is_wanted(void)
{
    return unlikely(atomic_load_explicit(&lock_contenders, memory_order_relaxed) > 0);
}

/* Like a suspension, and a thread that wants the lock has it in between. */
void lock_pass(void);

/* A thread that has let go of the lock to wait. Each thread that lets go while it sleeps asks
 * `must_wake` first, still under the lock, as in a conditional critical region. */
struct lock_waiter {
    struct list link;
    bool (*must_wake)(struct lock_waiter *waiter);
    struct doorbell *bell;
    bool was_passed; /* another thread has had the lock since */
};

/* The latest first. */
extern struct list lock_waiters;

/* The waiter whose bell other processes ring. If there is none, and all sleep, one is woken. */
extern struct lock_waiter *lock_poller;

int lock_suspend_as(struct lock_waiter *waiter);
void lock_resume_as(struct lock_waiter *waiter, int holds);

/* For a thread that keeps the lock. */
void lock_wake_due_waiters(void);
void lock_wake_all_waiters(void);

void lock_prepare(void);
