#include "lib/rma/lock.h"

#include "lib/p2p/progress.h"

uint64_t win_tickets_drawn;

struct awaited_turn {
    struct awaited awaited;
    const struct control *control;
    uint64_t ticket;
    bool exclusive;
};

static bool is_holder(const struct awaited *awaited, int rank)
{
    const struct control *control = ((const struct awaited_turn *)awaited)->control;
    return atomic_load(&control->origins[rank].lock_state) == HOLDS_LOCK;
}

static bool has_come(void *subject)
{
    const struct awaited_turn *turn = subject;
    return ticket_is_due(turn->control, turn->ticket, turn->exclusive);
}

void ticket_lock_await(struct win *win, struct control *control, uint64_t ticket, bool exclusive)
{
    struct origin *self = &control->origins[win->rank];
    INVARIANT(atomic_load_explicit(&self->lock_state, memory_order_relaxed) == WANTS_NOTHING);
    atomic_store_explicit(&self->ticket, ticket, memory_order_relaxed);
    /* Pairs with the load in ticket_lock_wake_waiters(), and publishes the ticket. */
    atomic_store(&self->lock_state, exclusive ? WANTS_EXCLUSIVE : WANTS_SHARED);
    /* Pairs with the addition in ticket_lock_release(). */
    atomic_fetch_add(&control->lock_waiter_count, 1);
    struct awaited_turn turn = {
        {win->comm, is_holder, "release the lock"}, control, ticket, exclusive};
    progress_until(has_come, &turn, (struct wait_options){.awaited = &turn.awaited});
    atomic_fetch_sub(&control->lock_waiter_count, 1);
}

void ticket_lock_wake_waiters(const struct win *win, const struct control *control)
{
    for (int rank = 0; rank < win->size; rank++) {
        const struct origin *origin = &control->origins[rank];
        /* Pairs with the store in ticket_lock_await(). */
        uint32_t state = atomic_load(&origin->lock_state);
        if ((state == WANTS_EXCLUSIVE || state == WANTS_SHARED) &&
            ticket_is_due(control, atomic_load(&origin->ticket), state == WANTS_EXCLUSIVE))
            win_ring(win, rank);
    }
}

static bool is_false(void *flag)
{
    return !*(bool *)flag;
}

void win_await_readers_of_all(struct win *win)
{
    /* A rank has one place in a lock's queue, for which its threads take turns. */
    progress_until(is_false, &win->awaits_whole, (struct wait_options){0});
    win->awaits_whole = true;
    ticket_lock_acquire(win, win->whole, true);
    ticket_lock_release(win, win->whole, true);
    win->awaits_whole = false;
}

/* Returns whether any was new. */
static bool add_marked(const struct win *win, bitmap *set)
{
    bool has_grown = false;
    BITMAP_FOR_EACH (rank, win->marked, win->size)
        has_grown |= bitmap_add(set, rank);
    return has_grown;
}

/* Each attempt holds more targets than the last, so writers cannot starve it. All take them in the
 * order of their ranks, so two cannot deadlock. */
void win_lock_whole(struct win *win)
{
    bitmap wanted[bitmap_words(win->size)];
    bitmap held[ARRAY_LENGTH(wanted)];
    memset(wanted, 0, sizeof wanted);
    add_marked(win, wanted);
    for (bool has_entered = false; !has_entered;) {
        memcpy(held, wanted, sizeof held);
        BITMAP_FOR_EACH (rank, held, win->size)
            win_lock_target(win, rank, false);
        /* Either we see a writer's mark, or it comes after us in this queue. */
        ticket_lock_acquire(win, win->whole, false);
        has_entered = !add_marked(win, wanted);
        if (!has_entered)
            ticket_lock_release(win, win->whole, false);
        BITMAP_FOR_EACH (rank, held, win->size) {
            if (has_entered)
                bitmap_remove(win->marked, rank);
            win_unlock_target(win, rank, false);
        }
    }
}
