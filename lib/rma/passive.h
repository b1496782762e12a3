/* The steps of passive-target synchronisation that never wait. */
#pragma once

#include "lib/rma/lock.h"

extern int64_t passive_calls_before_poll HIDDEN;

/* Counts a call. Once true, it stays so until poll_now_and_then() has polled. */
static inline bool passive_poll_is_due(void)
{
    return unlikely(--passive_calls_before_poll < 0);
}

/* Complete at the target means visible before any later load of ours. Pairs with this fence, and
 * with passive_order_fetches(), in other origins. */
static inline void passive_publish_stores(void)
{
    atomic_thread_fence(memory_order_seq_cst);
}

/* A fetch that is locally complete has been read before any later access of ours, as a program that
 * gets a flag and then the data expects. Pairs with the writer's passive_publish_stores(). */
static inline void passive_order_fetches(void)
{
    atomic_thread_fence(memory_order_acquire);
}

static inline void passive_note_held(struct target *target, enum held_lock lock)
{
    target->lock = lock;
    target->is_open = lock != HELD_NONE;
}

static inline void passive_close_target(struct win *win, struct target *target)
{
    enum held_lock lock = target->lock;
    passive_note_held(target, HELD_NONE);
    if (lock == HELD_UNCHECKED)
        passive_publish_stores();
    else
        win_lock_give_back(win, target, lock == HELD_EXCLUSIVE);
}

static inline void passive_count_lock(struct win *win)
{
    win->epoch = EPOCH_LOCKS;
    win->lock_count++;
}

static inline void passive_count_unlock(struct win *win)
{
    if (--win->lock_count == 0)
        win->epoch = EPOCH_NONE;
}
