/* The locks of a window.
 *
 * Each target has a ticket lock for readers and writers, which serves them in the order of their
 * arrival, so that nobody starves. Two words count requests and releases, exclusive ones in the low
 * half and shared ones in the high half. A ticket is the count of earlier requests. A writer's turn
 * comes when all of those are released, and a reader's when the exclusive ones are.
 *
 * MPI_Win_lock_all holds just one more such lock, that of the whole window, as a reader. The first
 * writer to a target marks it, and waits for those readers to leave. They in turn enter only past
 * the locks of the marked targets, and unmark them. So a target that has a writer is marked, and
 * none is marked while a reader that entered later is inside. This is the reader bias of Dice and
 * Kogan's BRAVO (2019), with a bias for each target. */
#pragma once

#include "lib/rma/window.h"

/* A statistic. */
extern uint64_t win_tickets_drawn HIDDEN;

static inline uint64_t ticket_increment(bool exclusive)
{
    return exclusive ? 1 : (uint64_t)1 << 32;
}

static inline bool ticket_is_due_after(uint64_t releases, uint64_t ticket, bool exclusive)
{
    return exclusive ? releases == ticket : (uint32_t)releases == (uint32_t)ticket;
}

static inline bool ticket_is_due(const struct control *control, uint64_t ticket, bool exclusive)
{
    /* Pairs with ticket_lock_release(), where readers' additions form one release sequence. So a
     * writer follows every reader before it, and not only the last. */
    return ticket_is_due_after(atomic_load(&control->lock_releases), ticket, exclusive);
}

void ticket_lock_await(struct win *win, struct control *control, uint64_t ticket,
                       bool exclusive) COLD;
void ticket_lock_wake_waiters(const struct win *win, const struct control *control) COLD;

static inline void ticket_lock_acquire(struct win *win, struct control *control, bool exclusive)
{
    win_tickets_drawn++;
    uint64_t ticket = atomic_fetch_add(&control->lock_requests, ticket_increment(exclusive));
    if (unlikely(!ticket_is_due(control, ticket, exclusive)))
        ticket_lock_await(win, control, ticket, exclusive);
    /* Only reports look for this state, so it needs no order. */
    atomic_store_explicit(&control->origins[win->rank].lock_state, HOLDS_LOCK,
                          memory_order_relaxed);
}

static inline void ticket_lock_release(struct win *win, struct control *control, bool exclusive)
{
    _Atomic uint32_t *state = &control->origins[win->rank].lock_state;
    INVARIANT(atomic_load_explicit(state, memory_order_relaxed) == HOLDS_LOCK);
    atomic_store_explicit(state, WANTS_NOTHING, memory_order_relaxed);
    /* Pairs with the addition in ticket_lock_await(): either the waiter sees our release, or we see
     * the waiter. A writer is alone, and may leave the fence to a waiter that is going to sleep. */
    if (exclusive) {
        uint64_t releases = atomic_load_explicit(&control->lock_releases, memory_order_relaxed);
        atomic_store_explicit(&control->lock_releases, releases + 1, memory_order_release);
        doorbell_waker_fence();
    } else {
        atomic_fetch_add(&control->lock_releases, ticket_increment(false));
    }
    if (unlikely(atomic_load(&control->lock_waiter_count) > 0))
        ticket_lock_wake_waiters(win, control);
}

void win_await_readers_of_all(struct win *win) COLD;

static inline void win_lock_target(struct win *win, int rank, bool exclusive)
{
    ticket_lock_acquire(win, win->targets[rank].control, exclusive);
    if (exclusive && bitmap_add(win->marked, rank))
        win_await_readers_of_all(win);
}

static inline void win_unlock_target(struct win *win, int rank, bool exclusive)
{
    INVARIANT(!exclusive || bitmap_has(win->marked, rank));
    ticket_lock_release(win, win->targets[rank].control, exclusive);
}

/* Undo it by releasing the lock of `win->whole`. */
void win_lock_whole(struct win *win);
