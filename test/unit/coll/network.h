/* The schedules of all ranks of one collective, with each send paired with its receive. */
#pragma once

#include "coll/schedule.h"

#include <stdlib.h>

/* One step, and what has become of it. */
struct event {
    const struct step *step;
    int rank;
    struct event *partner;
    struct event *head; /* the first event of its publication, or its fold, or else itself */
    struct event *next_unpaired;
    bool is_posted, is_done;
    union {
        struct { /* for simulator.h */
            int absent_readers, hops;
            uint64_t checksum;
            unsigned __int128 heard_from;
            void *snapshot;
        };
        struct { /* for cost.h, in nanoseconds */
            double first_piece_at, done_at;
        };
    };
};

struct node {
    struct schedule schedule;
    int first_local, first_remote, local_size; /* turn a schedule's peers into ranks here */
    struct event *events, *end;
    struct event *next, *oldest_receive, *oldest_send; /* none before these is pending */
};

struct network {
    int size;
    struct node *nodes;
    const char *fault; /* the first thing that went wrong, or NULL */
};

static inline bool network_require(struct network *network, bool condition, const char *fault)
{
    if (!condition && !network->fault)
        network->fault = fault;
    return condition;
}

static inline bool is_send(const struct step *step)
{
    return step->kind == STEP_SEND || step->kind == STEP_PUBLISH;
}

static inline bool is_receive(const struct step *step)
{
    return step->kind == STEP_RECEIVE || step->kind == STEP_READ ||
           (step->kind == STEP_OPERAND && step->peer != OWN_OPERAND);
}

/* Ranks from `split` on are the second group of an intercommunicator. */
static inline struct network network_open(int size, int split)
{
    struct network network = {size, allocate_zeroed((size_t)size, sizeof(struct node)), NULL};
    for (int rank = 0; rank < size; rank++) {
        struct node *node = &network.nodes[rank];
        node->first_local = rank < split ? 0 : split;
        node->first_remote = rank < split ? split : 0;
        node->local_size = rank < split ? split : size - split;
    }
    return network;
}

static inline int peer_of(const struct node *node, const struct step *step)
{
    return step->peer < node->local_size ? node->first_local + step->peer
                                         : node->first_remote + step->peer - node->local_size;
}

static inline void make_events(struct network *network, int rank)
{
    struct node *node = &network->nodes[rank];
    schedule_wait(&node->schedule);
    node->events = allocate_zeroed((size_t)node->schedule.step_count, sizeof *node->events);
    node->end = node->events + node->schedule.step_count;
    unsigned published_rounds = 0;
    for (struct event *event = node->events, *head = event; event < node->end; event++) {
        event->step = &node->schedule.steps[event - node->events];
        event->rank = rank;
        event->head = head = event < head + head->step->span ? head : event;
        if (event->step->kind != STEP_PUBLISH || event != head)
            continue;
        network_require(network, !(published_rounds >> event->step->round & 1),
                        "two publications in one round");
        published_rounds |= 1U << event->step->round;
    }
}

/* Pairs it with the oldest send of its round, out of those from its peer. */
static inline void pair_receive(struct network *network, struct event *receive,
                                struct event **unpaired)
{
    while (*unpaired && (*unpaired)->step->round != receive->step->round)
        unpaired = &(*unpaired)->next_unpaired;
    struct event *send = *unpaired;
    network_require(network, send, "a receive that nobody sends to");
    if (!send)
        return;
    *unpaired = send->next_unpaired;
    send->partner = receive;
    receive->partner = send;
    network_require(network,
                    buffer_bytes(send->step->source) == buffer_bytes(receive->head->step->target),
                    "a message that does not fill its buffer");
    network_require(network, send->head->step->is_all_to_all == receive->head->step->is_all_to_all,
                    "a round that only some ranks take for all-to-all");
}

/* Call when the schedules are built. Returns false with a fault. */
static inline bool network_connect(struct network *network)
{
    size_t size = (size_t)network->size;
    struct event **unpaired = allocate_zeroed(size * size, sizeof(struct event *));
    for (int rank = 0; rank < network->size; rank++) {
        make_events(network, rank);
        struct node *node = &network->nodes[rank];
        for (int i = node->schedule.step_count - 1; i >= 0; i--) {
            struct event *event = &node->events[i];
            if (!is_send(event->step))
                continue;
            struct event **list =
                &unpaired[(size_t)peer_of(node, event->step) * size + (size_t)rank];
            event->next_unpaired = *list;
            *list = event;
        }
    }
    for (size_t rank = 0; rank < size; rank++) {
        struct node *node = &network->nodes[rank];
        for (struct event *event = node->events; event < node->end; event++)
            if (is_receive(event->step))
                pair_receive(network, event,
                             &unpaired[rank * size + (size_t)peer_of(node, event->step)]);
    }
    for (size_t i = 0; i < size * size; i++)
        network_require(network, !unpaired[i], "a send that nobody receives");
    free(unpaired);
    return !network->fault;
}

/* Call before each run. */
static inline void network_rewind(struct network *network)
{
    for (struct node *node = network->nodes; node < network->nodes + network->size; node++) {
        node->next = node->oldest_receive = node->oldest_send = node->events;
        for (struct event *event = node->events; event < node->end; event++)
            event->is_posted = event->is_done = false;
    }
}

static inline void network_close(struct network *network)
{
    for (int rank = 0; rank < network->size; rank++) {
        schedule_free(&network->nodes[rank].schedule);
        free(network->nodes[rank].events);
    }
    free(network->nodes);
}
