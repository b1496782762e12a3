#include "lib/rma/courier.h"

#include "lib/check/watch.h"
#include "lib/p2p/progress.h"

#include <search.h>
#include <stdlib.h>

enum {
    SMALLEST_RING = 8 * KIB,
    LARGEST_RING = 256 * KIB,
    RINGS_BUDGET = MIB, /* for one origin, each way */
    /* How long to trust that the target is inside MPI, before waking its helper thread. */
    PATIENT_POLLS = 1024,
    PATIENT_YIELDS = 2,
};

/* A tsearch() tree, by peer. */
static void *couriers;

static int compare_peers(const void *left, const void *right)
{
    uintptr_t left_peer = (uintptr_t)((const struct courier *)left)->peer;
    uintptr_t right_peer = (uintptr_t)((const struct courier *)right)->peer;
    return (left_peer > right_peer) - (left_peer < right_peer);
}

struct courier *courier_to(struct peer *peer, shm_offset mailbox, int member_count)
{
    struct courier wanted = {.peer = peer};
    struct courier **entry = tsearch(&wanted, &couriers, compare_peers);
    if (!entry)
        die("out of memory");
    if (*entry == &wanted) {
        int64_t ring_bytes = max64(SMALLEST_RING, min64(RINGS_BUDGET / member_count, LARGEST_RING));
        wanted.cell_count = (1U << floor_log2((uint64_t)ring_bytes)) / RING_CELL;
        wanted.mailbox = segment_at(peer->segment, mailbox);
        *entry = allocate(sizeof wanted);
        **entry = wanted;
    }
    (*entry)->holders++;
    return *entry;
}

static void open_conduit(struct courier *courier)
{
    struct segment *segment = courier->peer->segment;
    shm_offset offset = heap_allocate(segment, conduit_bytes(courier->cell_count));
    struct conduit *conduit = segment_at(segment, offset);
    conduit->lane = courier->peer->lane;
    conduit->cell_count = courier->cell_count;
    courier->orders = ring_start_writing(conduit_order_ring(conduit), courier->cell_count);
    conduit_reply_ring(conduit)->cell_count = courier->cell_count;
    courier->replies = ring_start_reading(conduit_reply_ring(conduit));

    /* Pairs with the exchange in adopt_new_conduits(). */
    while (
        !atomic_compare_exchange_weak(&courier->mailbox->new_conduits, &conduit->next_new, offset))
        continue;
}

void courier_release(struct courier *courier)
{
    if (--courier->holders > 0)
        return;
    /* Even a full ring has room for this. */
    if (courier->orders.ring)
        ring_commit(&courier->orders, ORDER_CLOSE, sizeof(struct ring_record));
    tdelete(courier, &couriers, compare_peers);
    free(courier);
}

static void take_replies(struct courier *courier)
{
    const struct reply *reply;
    while (courier->replies_taken != courier->replies_asked &&
           (reply = (const struct reply *)ring_peek(&courier->replies))) {
        size_t bytes = reply->record.bytes - sizeof *reply;
        void *destination = (void *)(uintptr_t)(reply->destination & ~DESTINATION_IS_CURSOR);
        if (reply->destination & DESTINATION_IS_CURSOR)
            cursor_unpack(destination, reply->data, (int64_t)bytes);
        else
            copy_bytes(destination, reply->data, bytes);
        ring_consume(&courier->replies, &reply->record);
        courier->replies_taken++;
    }
}

/* How far the target must get. Other threads may add orders meanwhile. */
struct goal {
    uint64_t replies;
    bool has_position;
    uint32_t position; /* in the ring of orders */
    struct courier *courier;
};

static bool has_reached(struct courier *courier, const struct goal *goal)
{
    take_replies(courier);
    if (courier->replies_taken < goal->replies)
        return false;
    if (!goal->has_position)
        return true;
    ring_cells_in_use(&courier->orders);
    return (int32_t)(courier->orders.consumed - goal->position) >= 0;
}

static uint64_t headway(const struct courier *courier)
{
    return courier->replies_taken + courier->orders.consumed;
}

/* Waits for as long as the target seems to be serving from inside MPI. */
static bool wait_patiently(struct courier *courier, const struct goal *goal)
{
    bool may_spin = cpu_outlook.spin_steps > 0;
    for (int tries = 0; tries < (may_spin ? PATIENT_POLLS : PATIENT_YIELDS); tries++) {
        uint64_t before = headway(courier);
        if (has_reached(courier, goal))
            return true;
        if (headway(courier) != before)
            tries = 0;
        if (may_spin)
            progress_poll();
        else
            progress_test();
    }
    return false;
}

static bool has_reached_or_wakes_helper(void *subject)
{
    const struct goal *goal = subject;
    struct courier *courier = goal->courier;
    if (has_reached(courier, goal))
        return true;
    /* Pairs with the fence in the helper's doorbell_arm(): either it sees our orders and the room
     * for its replies, or we see that it is asleep. */
    atomic_thread_fence(memory_order_seq_cst);
    doorbell_wake(&courier->mailbox->helper_bell);
    return false;
}

static void await_goal(struct courier *courier, struct goal goal)
{
    doorbell_ring(&courier->peer->process->bell);
    if (!atomic_load_explicit(&courier->mailbox->owner_is_away, memory_order_relaxed) &&
        wait_patiently(courier, &goal))
        return;
    watch_outside_help(1);
    goal.courier = courier;
    progress_until(has_reached_or_wakes_helper, &goal, (struct wait){0});
    watch_outside_help(-1);
}

void courier_await_replies(struct courier *courier)
{
    await_goal(courier, (struct goal){.replies = courier->replies_asked});
}

void courier_await_everything(struct courier *courier)
{
    struct goal goal = {courier->replies_asked, courier->has_loose_orders, courier->orders.position,
                        courier};
    await_goal(courier, goal);
    if (courier->orders.position == goal.position)
        courier->has_loose_orders = false;
}

/* A full ring gets to drain by half, so that the two sides do not then move in lockstep. */
static struct order *reserve_order(struct courier *courier, size_t bytes)
{
    while (unlikely(!ring_has_room(&courier->orders, bytes)))
        await_goal(
            courier,
            (struct goal){0, true, courier->orders.position - courier->cell_count / 2, courier});
    return ring_reserve(&courier->orders);
}

static void commit_order(struct courier *courier, enum order_kind kind, size_t bytes, bool fetches)
{
    ring_commit(&courier->orders, kind, bytes);
    courier->replies_asked += fetches;
    courier->has_loose_orders = !fetches;
}

static uint64_t take_destination(struct cursor *result, int64_t bytes)
{
    if (result->layout)
        return (uintptr_t)result | DESTINATION_IS_CURSOR;
    char *address = cursor_dense_next(result);
    result->position += bytes;
    return (uintptr_t)address;
}

/* `layout` is the target's copy of the target cursor's, if that has one. */
static void send_piece(struct courier *courier, struct access *access, shm_offset control,
                       shm_offset layout)
{
    size_t longest_header = sizeof(struct order) + sizeof(struct scattering);
    size_t header_bytes = layout ? longest_header : sizeof(struct order);
    int64_t limit = (int64_t)(ring_longest_record(courier->cell_count) - longest_header);
    int64_t bytes = access_plan_piece(access, limit);
    int64_t operand_bytes = action_operand_bytes(access->action, bytes);

    /* The target polls the first line, so write to it as late as possible. */
    struct order *order = reserve_order(courier, header_bytes + (size_t)operand_bytes);
    if (operand_bytes > 0)
        cursor_hand_over(&access->operand, &courier->handover, (char *)order + header_bytes,
                         operand_bytes);
    if (layout)
        *(struct scattering *)order->data = (struct scattering){layout, access->target.position};
    order->action = access->action;
    order->base = layout ? access->target.base : (uintptr_t)cursor_dense_next(&access->target);
    order->bytes = bytes;
    order->control = control;
    order->destination = take_destination(&access->result, bytes);
    commit_order(courier, layout ? ORDER_SCATTERED : ORDER_DENSE,
                 header_bytes + (size_t)operand_bytes, access->action.fetches);
    access->target.position += bytes;
    access->bytes -= bytes;
}

static void send_free(struct courier *courier, shm_offset block, int64_t bytes)
{
    struct order *order = reserve_order(courier, sizeof *order);
    order->base = block;
    order->bytes = bytes;
    commit_order(courier, ORDER_FREE, sizeof *order, false);
}

int courier_send(struct courier *courier, struct access *access, shm_offset control)
{
    if (unlikely(!courier->orders.ring))
        open_conduit(courier);
    const struct layout *layout = access->target.layout;
    shm_offset copy = 0;
    if (layout) {
        copy = heap_try_allocate(courier->peer->segment, (size_t)layout->bytes);
        if (!copy)
            return fail(MPI_ERR_NO_MEM, "there is no shared memory left for target_datatype");
        memcpy(segment_at(courier->peer->segment, copy), layout, (size_t)layout->bytes);
    }
    while (access->bytes > 0)
        send_piece(courier, access, control, copy);
    if (layout)
        send_free(courier, copy, layout->bytes);
    if (access->result.layout)
        courier_collect(courier);
    return MPI_SUCCESS;
}
