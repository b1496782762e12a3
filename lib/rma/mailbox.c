#include "lib/rma/mailbox.h"

#include "lib/p2p/peer.h"
#include "lib/rma/conduit.h"
#include "lib/rma/helper.h"

/* So that one busy origin cannot keep a poll from ending. */
enum { MAX_ORDERS_PER_POLL = 64 };

static shm_offset mailbox_offset;
static struct mailbox *mailbox;
static int64_t holders;

/* Whichever thread holds the guard owns the conduits. */
static struct guard serving;
static struct conduit *conduits;

static void adopt_new_conduits(void)
{
    /* Pairs with the push in open_conduit(). */
    for (shm_offset offset = atomic_exchange(&mailbox->new_conduits, 0); offset;) {
        struct conduit *conduit = segment_at(&runtime.segment, offset);
        conduit->self = offset;
        conduit->origin_bell = &peer_on_lane(conduit->lane)->process->bell;
        conduit->orders = ring_start_reading(conduit_order_ring(conduit));
        conduit->replies =
            (struct ring_writer){conduit_reply_ring(conduit), conduit->orders.mask, 0, 0};
        conduit->next = conduits;
        conduits = conduit;
        offset = conduit->next_new;
    }
}

/* Returns false, and does nothing, while there is no room for the reply. */
static bool carry_out(struct conduit *conduit, const struct order *order)
{
    size_t reply_bytes = sizeof(struct reply) + (size_t)order->bytes;
    if (order->action.fetches && !ring_has_room(&conduit->replies, reply_bytes))
        return false;
    struct reply *reply = ring_reserve(&conduit->replies);
    struct access access = {
        .action = order->action,
        .target.base = order->base,
        .operand.base = (uintptr_t)order->data,
        .result.base = (uintptr_t)reply->data,
        .bytes = order->bytes,
    };
    if (order->record.kind == ORDER_SCATTERED) {
        const struct scattering *scattering = (const void *)order->data;
        access.target.layout = segment_at(&runtime.segment, scattering->layout);
        access.target.position = scattering->position;
        access.operand.base += sizeof *scattering;
    }
    if (order->action.verb == VERB_GET)
        cursor_hand_over(&access.target, &conduit->handover, reply->data, order->bytes);
    else
        access_perform_piece(&access, segment_at(&runtime.segment, order->control), order->bytes);
    if (order->action.fetches) {
        reply->destination = order->destination;
        ring_commit(&conduit->replies, 0, reply_bytes);
    }
    return true;
}

/* Stops at ORDER_CLOSE. Returns whether it did anything. */
static bool serve_conduit(struct conduit *conduit)
{
    int count = 0;
    for (; count < MAX_ORDERS_PER_POLL; count++) {
        const struct order *order = (const struct order *)ring_peek(&conduit->orders);
        if (!order || order->record.kind == ORDER_CLOSE)
            break;
        if (order->record.kind == ORDER_FREE)
            heap_free(&runtime.segment, order->base, (size_t)order->bytes);
        else if (!carry_out(conduit, order))
            break;
        ring_consume(&conduit->orders, &order->record);
    }
    if (count > 0)
        doorbell_ring(conduit->origin_bell);
    return count > 0;
}

static bool serve_conduits(bool as_helper)
{
    if (unlikely(atomic_load_explicit(&mailbox->new_conduits, memory_order_relaxed)))
        adopt_new_conduits();
    bool served = false;
    for (struct conduit **link = &conduits, *conduit; (conduit = *link);) {
        const struct ring_record *record = ring_peek(&conduit->orders);
        if (record && record->kind == ORDER_CLOSE) {
            *link = conduit->next;
            heap_free(&runtime.segment, conduit->self, conduit_bytes(conduit->cell_count));
            continue;
        }
        served |= record && serve_conduit(conduit);
        link = &conduit->next;
    }
    if (served && atomic_load_explicit(&mailbox->owner_is_away, memory_order_relaxed) != as_helper)
        atomic_store_explicit(&mailbox->owner_is_away, as_helper, memory_order_relaxed);
    return served;
}

static bool serve_in_turn(bool as_helper)
{
    guard_enter(&serving);
    bool served = serve_conduits(as_helper);
    guard_leave(&serving);
    return served;
}

static bool serve_as_helper(void)
{
    return serve_in_turn(true);
}

static bool serve_in_poll(struct task *task)
{
    task_schedule(task);
    if (!guard_try(&serving))
        return false;
    bool served = serve_conduits(false);
    guard_leave(&serving);
    return served;
}

static struct task polling = {.run = serve_in_poll};

int mailbox_acquire(shm_offset *offset)
{
    if (!mailbox) {
        mailbox_offset = heap_allocate(&runtime.segment, sizeof *mailbox);
        mailbox = segment_at(&runtime.segment, mailbox_offset);
    }
    int error = helper_start(mailbox, serve_as_helper);
    if (error)
        return error;
    task_schedule(&polling);
    holders++;
    *offset = mailbox_offset;
    return MPI_SUCCESS;
}

void mailbox_stop_serving(void)
{
    task_cancel(&polling);
    helper_stop();
}

void mailbox_release(void)
{
    /* Frees the conduits that were closed with the window. */
    serve_in_turn(false);
    if (--holders == 0)
        mailbox_stop_serving();
}

/* A window that was never freed leaves no thread behind. */
