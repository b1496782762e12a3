#include "lib/rma/lock.h"

#include "lib/check/watch.h"
#include "lib/p2p/progress.h"

struct awaited_holders {
    struct awaited awaited;
    const struct control *control;
    uint64_t ticket;
    bool exclusive;
};

static bool is_holder(const struct awaited *awaited, int rank)
{
    const struct control *control = ((const struct awaited_holders *)awaited)->control;
    return atomic_load(&control->visitors[rank].claim) == CLAIM_HOLDS;
}

static bool is_due(void *subject)
{
    const struct awaited_holders *holders = subject;
    return win_lock_is_due(holders->control, holders->ticket, holders->exclusive);
}

void win_lock_await(struct win *win, struct target *target, uint64_t ticket, bool exclusive)
{
    struct control *control = target->control;
    struct visitor *self = win_visitor_at(win, target);
    atomic_store_explicit(&self->ticket, ticket, memory_order_relaxed);
    /* Pairs with the load in win_lock_wake_waiters(), and publishes the ticket. */
    atomic_store(&self->claim, exclusive ? CLAIM_WANTS_EXCLUSIVE : CLAIM_WANTS_SHARED);
    /* Pairs with the addition in win_lock_give_back(): either it sees us, or we see its release. */
    atomic_fetch_add(&control->lock_waiter_count, 1);

    struct awaited_holders holders = {
        {win->comm, is_holder, "release the lock"}, control, ticket, exclusive};
    progress_until(is_due, &holders, (struct wait){.awaited = &holders.awaited});
    atomic_fetch_sub(&control->lock_waiter_count, 1);
}

void win_lock_wake_waiters(const struct win *win, const struct control *control)
{
    for (int rank = 0; rank < win->size; rank++) {
        const struct visitor *visitor = &control->visitors[rank];
        /* Pairs with the store in win_lock_await(). */
        uint32_t claim = atomic_load(&visitor->claim);
        bool exclusive = claim == CLAIM_WANTS_EXCLUSIVE;
        if ((exclusive || claim == CLAIM_WANTS_SHARED) &&
            win_lock_is_due(control, atomic_load(&visitor->ticket), exclusive))
            win_ring(win, rank);
    }
}
