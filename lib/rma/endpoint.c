#include "lib/rma/endpoint.h"

#include "lib/p2p/direct.h"
#include "lib/p2p/progress.h"

#include <stdlib.h>

enum {
    SMALLEST_RING = 8 * KIB,
    LARGEST_RING = 256 * KIB,
    RINGS_BUDGET = MIB, /* for one origin, each way */
    /* So many looks take tens of microseconds. A target that is silent for them is outside MPI. */
    PATIENT_LOOKS = 384,
    SHORTEST_KERNEL_COPY = 4 * KIB,
};

static struct map endpoints;

struct endpoint *endpoint_to(struct peer *peer, shm_offset mailbox, int member_count)
{
    struct map_key key = number_key((uintptr_t)peer);
    struct endpoint *endpoint = MAP_ITEM(map_find(&endpoints, key), struct endpoint, node);
    if (!endpoint) {
        int64_t share = RINGS_BUDGET / max64(member_count, runtime.size);
        int64_t ring_bytes = max64(SMALLEST_RING, min64(share, LARGEST_RING));
        endpoint = allocate(sizeof *endpoint);
        *endpoint = (struct endpoint){
            .peer = peer,
            /* Within a job it stays for the next window, as the rings for messages do. */
            .holders = !peer_is_foreign(peer),
            .mailbox = segment_at(peer->segment, mailbox),
            .cell_count = (1U << floor_log2((uint64_t)ring_bytes)) / RING_CELL,
        };
        map_insert(&endpoints, &endpoint->node, key);
    }
    endpoint->holders++;
    return endpoint;
}

static void open_queue_pair(struct endpoint *endpoint)
{
    struct segment *segment = endpoint->peer->segment;
    shm_offset offset = heap_allocate(segment, queue_pair_bytes(endpoint->cell_count));
    struct queue_pair *pair = segment_at(segment, offset);
    pair->lane = endpoint->peer->lane;
    pair->cell_count = endpoint->cell_count;
    endpoint->commands = ring_start_writing(queue_pair_ring(pair, COMMAND_RING), pair->cell_count);
    queue_pair_ring(pair, REPLY_RING)->cell_count = pair->cell_count;
    endpoint->replies = ring_start_reading(queue_pair_ring(pair, REPLY_RING));

    /* Pairs with the exchange in adopt_new_pairs(). */
    while (!atomic_compare_exchange_weak(&endpoint->mailbox->new_pairs, &pair->next_new, offset))
        continue;
}

void endpoint_release(struct endpoint *endpoint)
{
    if (--endpoint->holders > 0)
        return;
    INVARIANT(!endpoint_is_busy(endpoint, LOCALLY));
    /* Even a full ring has room for this. */
    if (endpoint->commands.ring)
        ring_commit(&endpoint->commands, COMMAND_CLOSE, sizeof(struct ring_record));
    map_remove(&endpoints, &endpoint->node);
    free(endpoint);
}

static void take_replies(struct endpoint *endpoint)
{
    const struct reply *reply;
    while (endpoint_is_busy(endpoint, LOCALLY) &&
           (reply = (const struct reply *)ring_peek(&endpoint->replies))) {
        size_t bytes = reply->record.bytes - sizeof *reply;
        void *destination = (void *)(uintptr_t)(reply->destination & ~DESTINATION_IS_CURSOR);
        if (reply->destination & DESTINATION_IS_CURSOR)
            cursor_unpack(destination, reply->data, (int64_t)bytes);
        else
            copy_bytes(destination, reply->data, bytes);
        ring_consume(&endpoint->replies, &reply->record);
        endpoint->replies_taken++;
    }
    INVARIANT(endpoint_is_busy(endpoint, LOCALLY) || !ring_peek(&endpoint->replies));
}

/* How far the target must get. Other threads may add commands, and take replies, meanwhile. */
struct goal {
    struct endpoint *endpoint;
    uint64_t replies;
    bool has_position;
    uint32_t position; /* in the ring of commands */
    uint64_t replies_seen;
    int looks;
};

static bool is_reached(const struct goal *goal)
{
    struct ring_writer *commands = &goal->endpoint->commands;
    if (goal->endpoint->replies_taken < goal->replies)
        return false;
    return !goal->has_position ||
           ring_cells_in_use(commands) <= commands->position - goal->position;
}

static bool has_news(void *subject)
{
    const struct goal *goal = subject;
    const struct endpoint *endpoint = goal->endpoint;
    return (endpoint_is_busy(endpoint, LOCALLY) && ring_peek(&endpoint->replies)) ||
           endpoint->replies_taken != goal->replies_seen || is_reached(goal);
}

static bool has_news_or_lost_patience(void *subject)
{
    struct goal *goal = subject;
    return has_news(goal) || ++goal->looks > PATIENT_LOOKS;
}

/* A target inside MPI answers sooner than its progress thread would wake. */
static void await_news(struct goal *goal)
{
    struct mailbox *mailbox = goal->endpoint->mailbox;
    goal->replies_seen = goal->endpoint->replies_taken;
    goal->looks = 0;
    doorbell_ring(&goal->endpoint->peer->process->bell);
    if (!atomic_load_explicit(&mailbox->owner_is_away, memory_order_relaxed) &&
        progress_until(has_news_or_lost_patience, goal,
                       (struct wait_options){.is_internal = true, .limit = WAIT_AWAKE}) &&
        goal->looks <= PATIENT_LOOKS)
        return;
    mailbox_call_thread(mailbox);
    ANNOUNCE(outside_help, 1);
    progress_until(has_news, goal, (struct wait_options){.is_internal = true});
    ANNOUNCE(outside_help, -1);
}

static void await_goal(struct goal goal)
{
    do {
        await_news(&goal);
        take_replies(goal.endpoint);
    } while (!is_reached(&goal));
}

void endpoint_await(struct endpoint *endpoint, enum completion how_far)
{
    uint32_t position = endpoint->commands.position;
    bool has_position = how_far == REMOTELY && endpoint->ends_unanswered;
    await_goal(
        (struct goal){endpoint, endpoint->replies_asked, has_position, .position = position});
    if (has_position && endpoint->commands.position == position)
        endpoint->ends_unanswered = false;
}

/* A full ring gets to drain by half, so that the two sides do not then move in lockstep. */
static struct command *reserve_command(struct endpoint *endpoint, size_t bytes)
{
    while (unlikely(!ring_has_room(&endpoint->commands, bytes)))
        await_goal(
            (struct goal){endpoint, .has_position = true,
                          .position = endpoint->commands.position - endpoint->cell_count / 2});
    return ring_reserve(&endpoint->commands);
}

/* `layout` is the target's copy of the target cursor's, and `result` unpacks a scattered result. */
static void send_piece(struct endpoint *endpoint, struct access *access, shm_offset control,
                       shm_offset layout, struct cursor *result)
{
    size_t longest_header = sizeof(struct command) + sizeof(struct scattering);
    size_t header_bytes = layout ? longest_header : sizeof(struct command);
    size_t most_bytes = ring_longest_record(endpoint->cell_count) - longest_header;
    struct access_piece piece = access_next_piece(access, (int64_t)most_bytes);
    int64_t operand_bytes = action_operand_bytes(access->action, piece.bytes);
    size_t bytes = header_bytes + (size_t)operand_bytes;

    /* The target polls the first line, so write to it as late as possible. */
    struct command *command = reserve_command(endpoint, bytes);
    struct cursor operand = access->operand;
    if (operand_bytes > 0)
        cursor_hand_over(&operand, &endpoint->handover, (char *)command + header_bytes,
                         operand_bytes);
    if (layout)
        *(struct scattering *)command->data =
            (struct scattering){layout, access->target.position, piece.bytes == access->bytes};
    command->action = access->action;
    command->stripes = (uint8_t)piece.stripes;
    command->base = layout ? access->target.base : (uintptr_t)cursor_dense_next(&access->target);
    command->bytes = piece.bytes;
    command->control = control;
    command->destination = result->layout ? (uintptr_t)result | DESTINATION_IS_CURSOR
                                          : (uintptr_t)cursor_dense_next(&access->result);
    ring_commit(&endpoint->commands, layout ? COMMAND_SCATTERED : COMMAND_DENSE, bytes);
    endpoint->replies_asked += access->action.fetches;
    endpoint->ends_unanswered = !access->action.fetches;
    access_advance(access, piece.bytes);
}

/* The kernel is slower than a target that helps, but quicker than its thread, which needs a CPU,
 * and than two ranks that take turns to fill each other's rings. */
static bool try_kernel_copy(struct endpoint *endpoint, struct access *access, bool is_mutual)
{
    const struct cursor *here = access->action.fetches ? &access->result : &access->operand;
    if (access->bytes < SHORTEST_KERNEL_COPY || access->action.verb >= VERB_ACCUMULATE ||
        access->target.layout || here->layout)
        return false;
    bool pays = endpoint->mailbox->owner_is_away || (is_mutual && access->bytes > LARGEST_RING);
    if (!pays || !endpoint->mailbox->admits_kernel || !direct_admits_kernel() ||
        !direct_copy_private(endpoint->peer, !access->action.fetches, cursor_dense_next(here),
                             (uintptr_t)cursor_dense_next(&access->target), (size_t)access->bytes))
        return false;
    access_advance(access, access->bytes);
    return true;
}

int endpoint_send(struct endpoint *endpoint, struct access *access, shm_offset control,
                  bool is_mutual)
{
    if (unlikely(!endpoint->commands.ring))
        open_queue_pair(endpoint);
    const struct layout *layout = access->target.layout;
    shm_offset copy = 0;
    if (layout) {
        copy = heap_try_allocate(endpoint->peer->segment, (size_t)layout->bytes);
        if (!copy)
            return fail(MPI_ERR_NO_MEM, "there is no shared memory left for target_datatype");
        memcpy(segment_at(endpoint->peer->segment, copy), layout, (size_t)layout->bytes);
    }
    struct cursor result = access->result;
    while (access->bytes > 0 && !try_kernel_copy(endpoint, access, is_mutual))
        send_piece(endpoint, access, control, copy, &result);
    if (result.layout)
        endpoint_complete(endpoint, LOCALLY);
    return MPI_SUCCESS;
}
