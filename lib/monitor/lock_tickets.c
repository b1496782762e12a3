/* Each lock of a window is a queue. */
#include "lib/monitor/queues.h"
#include "lib/rma/epoch.h"
#include "lib/rma/window.h"

/* A writer follows the readers that came after the same number of writers, and precedes the rest.
 * That number is the low half of a waiter's ticket, and of the releases while the lock is held. */
static void note_lock(struct tickets *tickets, const struct win *win, const struct control *control,
                      int target, bool is_exclusive)
{
    const struct origin *self = &control->origins[win->rank];
    uint32_t state = atomic_load(&self->lock_state);
    if (state == WANTS_NOTHING)
        return;
    uint64_t writers = atomic_load(state == HOLDS_LOCK ? &control->lock_releases : &self->ticket);
    struct ticket ticket = {mix64(win->comm->context) + (uint64_t)target,
                            2 * (uint32_t)writers + (is_exclusive || state == WANTS_EXCLUSIVE)};
    tickets_hold(tickets, ticket);
    if (state != HOLDS_LOCK) {
        tickets->awaited = ticket;
        tickets_add_rivals(tickets, win->comm, 0, win->size);
    }
}

void tickets_note_locks(struct tickets *tickets, const struct win *win)
{
    if (!epoch_is_passive(win))
        return;
    /* Nobody sleeps while it holds the whole window's lock as a writer. */
    note_lock(tickets, win, win->whole, win->size, false);
    for (int rank = 0; rank < win->size; rank++)
        note_lock(tickets, win, win->targets[rank].control, rank,
                  win->targets[rank].lock == HELD_EXCLUSIVE);
}
