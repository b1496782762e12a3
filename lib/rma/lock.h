/* The lock of one target: a ticket lock for readers and writers, which serves them in the order
 * of their arrival, so that nobody starves.
 *
 * Two words count requests and releases, exclusive ones in the low half and shared ones in the
 * high half. A ticket is the count of earlier requests. A writer's turn comes when all of those are
 * released, and a reader's when the exclusive ones are. */
#pragma once

#include "lib/rma/window.h"

static inline uint64_t win_lock_increment(bool exclusive)
{
    return exclusive ? 1 : (uint64_t)1 << 32;
}

static inline bool win_lock_is_due(const struct control *control, uint64_t ticket, bool exclusive)
{
    /* Pairs with the additions in win_lock_give_back(), which form one release sequence. So a
     * writer follows every reader before it, and not only the last. */
    uint64_t releases = atomic_load(&control->lock_releases);
    return exclusive ? releases == ticket : (uint32_t)releases == (uint32_t)ticket;
}

void win_lock_await(struct win *win, struct target *target, uint64_t ticket, bool exclusive);
void win_lock_wake_waiters(const struct win *win, const struct control *control);

/* Only reports read these two claims, so they need no order. */
static inline void win_lock_show_claim(const struct win *win, struct target *target,
                                       enum claim claim)
{
    atomic_store_explicit(&win_visitor_at(win, target)->claim, claim, memory_order_relaxed);
}

/* Draws a ticket only if it is due at once. */
static inline bool win_lock_try(struct win *win, struct target *target, bool exclusive)
{
    struct control *control = target->control;
    uint64_t ticket = atomic_load(&control->lock_requests);
    uint64_t next = ticket + win_lock_increment(exclusive);
    if (!win_lock_is_due(control, ticket, exclusive) ||
        !atomic_compare_exchange_strong(&control->lock_requests, &ticket, next))
        return false;
    win_lock_show_claim(win, target, CLAIM_HOLDS);
    return true;
}

static inline void win_lock_take(struct win *win, struct target *target, bool exclusive)
{
    struct control *control = target->control;
    uint64_t ticket = atomic_fetch_add(&control->lock_requests, win_lock_increment(exclusive));
    if (unlikely(!win_lock_is_due(control, ticket, exclusive)))
        win_lock_await(win, target, ticket, exclusive);
    win_lock_show_claim(win, target, CLAIM_HOLDS);
}

static inline void win_lock_give_back(const struct win *win, struct target *target, bool exclusive)
{
    struct control *control = target->control;
    win_lock_show_claim(win, target, CLAIM_NONE);
    /* Pairs with the addition in win_lock_await(): either the waiter sees our release,
     * or we see the waiter. */
    atomic_fetch_add(&control->lock_releases, win_lock_increment(exclusive));
    if (unlikely(atomic_load(&control->lock_waiter_count) > 0))
        win_lock_wake_waiters(win, control);
}
