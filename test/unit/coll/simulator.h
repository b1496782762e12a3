/* Runs the schedules of many ranks in one process, on real data and in the least helpful way that
 * the steps allow: nothing is buffered, data arrives only while its receiver waits, a read holds up
 * its rank until the peer has published, and a block for many readers moves only once all are
 * there. */
#pragma once

#include "coll/order.h"
#include "hazards.h"

#include <string.h>

/* What a rank has been through. */
struct history {
    int hops, arriving_hops;      /* the longest chain of messages to it, now and after a wait */
    unsigned __int128 heard_from; /* a bit for each rank that it knows has entered, modulo 128 */
    int64_t sent_bytes, received_bytes, sent_messages;
    bool has_entered;
};

struct simulation {
    struct network *network;
    struct history *histories;
    bool has_moved;
};

/* Neither commutative nor associative, so a result shows the whole tree that made it. */
static inline uint64_t combine(uint64_t left, uint64_t right)
{
    return mix64(3 * left + mix64(right));
}

static inline void combine_all(struct buffer target, const uint64_t *left, const uint64_t *right)
{
    for (int64_t i = 0; i < target.count; i++)
        ((uint64_t *)target.base)[i] = combine(left[i], right[i]);
}

static inline void copy_into(struct buffer target, const void *source)
{
    if (target.count > 0)
        memmove(target.base, source, (size_t)buffer_bytes(target));
}

static inline uint64_t checksum(const void *data, int64_t bytes)
{
    uint64_t sum = 0;
    for (int64_t i = 0; i < bytes / 8; i++)
        sum += ((const uint64_t *)data)[i];
    return sum;
}

static inline unsigned __int128 bit_of(int rank)
{
    return (unsigned __int128)1 << rank % 128;
}

static inline const uint64_t *data_of(const struct event *send)
{
    return send->snapshot ? send->snapshot : send->step->source.base;
}

static inline bool can_deliver(const struct event *receive)
{
    const struct event *send = receive->partner;
    return send->is_posted && (!send->head->step->is_one_block || send->head->absent_readers == 0);
}

/* Call before the data is used. */
static inline void account_for(struct simulation *simulation, struct event *receive)
{
    struct event *send = receive->partner;
    int64_t bytes = buffer_bytes(send->step->source);
    network_require(simulation->network, checksum(data_of(send), bytes) == send->checksum,
                    "data is overwritten before it has been sent");
    struct history *sender = &simulation->histories[send->rank];
    struct history *receiver = &simulation->histories[receive->rank];
    sender->sent_bytes += bytes;
    sender->sent_messages++;
    receiver->received_bytes += bytes;
    receiver->arriving_hops = (int)max64(receiver->arriving_hops, send->hops + 1);
    receiver->heard_from |= send->heard_from;
    send->is_done = receive->is_done = simulation->has_moved = true;
}

static inline void deliver(struct simulation *simulation, struct event *receive)
{
    account_for(simulation, receive);
    copy_into(receive->step->target, data_of(receive->partner));
}

static inline uint64_t fold_word(const struct event *operands, int count, int64_t index)
{
    if (count == 1)
        return operands->partner ? data_of(operands->partner)[index]
                                 : ((uint64_t *)operands->head->step->source.base)[index];
    int left = order_left_count(count);
    return combine(fold_word(operands, left, index),
                   fold_word(operands + left, count - left, index));
}

static inline void try_to_fold(struct simulation *simulation, struct event *fold)
{
    struct event *end = fold + fold->step->span;
    for (struct event *operand = fold + 1; operand < end; operand++)
        if (operand->partner && !can_deliver(operand))
            return;
    for (struct event *operand = fold + 1; operand < end; operand++)
        if (operand->partner)
            account_for(simulation, operand);
    for (int64_t i = 0; i < fold->step->target.count; i++)
        ((uint64_t *)fold->step->target.base)[i] = fold_word(fold + 1, fold->step->span - 1, i);
    fold->is_done = true;
}

/* Delivers what it can, and returns whether that was all. */
static inline bool finish_receives(struct simulation *simulation, struct node *node)
{
    bool all_are_done = true;
    for (struct event *event = node->oldest_receive; event < node->next;
         event += event->step->span) {
        bool is_fold = event->step->kind == STEP_FOLD;
        if (is_fold && !event->is_done)
            try_to_fold(simulation, event);
        else if (is_receive(event->step) && !event->is_done && can_deliver(event))
            deliver(simulation, event);
        all_are_done &= event->is_done || !(is_fold || is_receive(event->step));
        if (all_are_done)
            node->oldest_receive = event + event->step->span;
    }
    return all_are_done;
}

static inline bool sends_are_done(struct node *node)
{
    while (node->oldest_send < node->next &&
           (!is_send(node->oldest_send->step) || node->oldest_send->is_done))
        node->oldest_send++;
    return node->oldest_send == node->next;
}

static inline void post_sends(struct history *history, struct event *head)
{
    for (struct event *send = head; send < head + head->step->span; send++) {
        struct buffer block = send->step->source;
        if (head->step->is_snapshot) {
            send->snapshot = allocate((size_t)buffer_bytes(block) + 1);
            copy_into(buffer_of_bytes(send->snapshot, buffer_bytes(block)), block.base);
        }
        send->checksum = checksum(block.base, buffer_bytes(block));
        send->hops = head->step->lag ? history->arriving_hops : history->hops;
        send->heard_from = history->heard_from;
        send->is_posted = true;
    }
}

/* Returns false, and posts nothing, while a peer is yet to publish. */
static inline bool post_reads(struct event *head)
{
    struct event *end = head + head->step->span;
    for (struct event *read = head; read < end; read++)
        if (read->partner && !read->partner->is_posted)
            return false;
    for (struct event *read = head; read < end; read++)
        if (read->partner)
            read->partner->head->absent_readers--;
    return true;
}

static inline bool all_have_entered(const struct simulation *simulation)
{
    for (int rank = 0; rank < simulation->network->size; rank++)
        if (!simulation->histories[rank].has_entered)
            return false;
    return true;
}

/* Returns false if the step must wait. */
static inline bool take_step(struct simulation *simulation, struct node *node, struct event *event)
{
    const struct step *step = event->step;
    struct history *history = &simulation->histories[event->rank];
    switch (step->kind) {
    case STEP_COPY:
        if (network_require(simulation->network,
                            buffer_bytes(step->target) == buffer_bytes(step->source),
                            "a copy between buffers of different sizes"))
            copy_into(step->target, step->source.base);
        return true;
    case STEP_REDUCE:
        network_require(simulation->network,
                        !node->schedule.reduces_into_right || step->target.base == step->right,
                        "a user's operation with a target of its own");
        combine_all(step->target, step->source.base, step->right);
        return true;
    case STEP_WAIT:
    case STEP_WAIT_RECEIVES:
        if (!finish_receives(simulation, node) ||
            (step->kind == STEP_WAIT && !sends_are_done(node)))
            return false;
        history->hops = history->arriving_hops;
        return true;
    case STEP_SEND:
    case STEP_PUBLISH:
        if (step->lag && !event[-step->lag].is_done)
            return false;
        post_sends(history, event);
        return true;
    case STEP_READ:
    case STEP_FOLD:
        return post_reads(event);
    case STEP_AWAIT_ALL:
        return all_have_entered(simulation);
    case STEP_RECEIVE:
    case STEP_OPERAND:
        break;
    }
    return true;
}

static inline void take_turn(struct simulation *simulation, int rank)
{
    struct node *node = &simulation->network->nodes[rank];
    simulation->histories[rank].has_entered = true;
    while (node->next < node->end && take_step(simulation, node, node->next)) {
        node->next += node->next->step->span;
        simulation->has_moved = true;
    }
    finish_receives(simulation, node);
}

/* Ranks take turns, upwards or downwards, until all are through or the network has a fault.
 * Returns their histories, which the caller frees. */
static inline struct history *simulate(struct network *network, bool upwards)
{
    enum { MOST_STEPS_FOR_HAZARDS = 160 }; /* since the search compares all pairs */
    int size = network->size;
    struct simulation simulation = {network, allocate_zeroed((size_t)size, sizeof(struct history)),
                                    true};
    if (!network_connect(network))
        return simulation.histories;
    network_rewind(network);
    for (int rank = 0; rank < size; rank++) {
        struct node *node = &network->nodes[rank];
        simulation.histories[rank].heard_from = bit_of(rank);
        for (struct event *event = node->events; event < node->end; event++)
            event->absent_readers = event->step->span;
        if (node->schedule.step_count <= MOST_STEPS_FOR_HAZARDS)
            check_hazards(network, node);
    }
    while (simulation.has_moved && !network->fault) {
        simulation.has_moved = false;
        for (int turn = 0; turn < size; turn++)
            take_turn(&simulation, upwards ? turn : size - 1 - turn);
    }
    for (struct node *node = network->nodes; node < network->nodes + size; node++) {
        network_require(network, node->next == node->end, "deadlock");
        for (struct event *event = node->events; event < node->end; event++)
            free(event->snapshot);
    }
    return simulation.histories;
}
