/* Finds steps that use a buffer while a send or receive of the same rank may still be busy with it.
 * Those are faults in some order of the ranks, so this need not find the order. */
#pragma once

#include "network.h"

/* The simulator's datatypes are dense. */
static inline bool overlap(struct buffer one, struct buffer other)
{
    if (!one.count || !other.count)
        return false;
    uintptr_t start = (uintptr_t)one.base, other_start = (uintptr_t)other.base;
    return start < other_start + (uintptr_t)buffer_bytes(other) &&
           other_start < start + (uintptr_t)buffer_bytes(one);
}

static inline bool follows(const struct event *later, const struct event *earlier)
{
    return later->head->step->lag && later->head - later->head->step->lag == earlier->head;
}

/* Whether the receive's data can only come once its sender has folded what we sent it. */
static inline bool answers(const struct event *receive, const struct event *send)
{
    return is_receive(receive->step) && follows(receive->partner, send->partner);
}

static inline void check_against_send(struct network *network, const struct event *event,
                                      const struct event *send)
{
    const struct step *step = event->step;
    if (!overlap(step->target, send->step->source) || answers(event, send))
        return;
    bool is_behind_snapshot = send->head->step->is_snapshot && follows(event, send) &&
                              step->target.base == send->step->source.base;
    network_require(network, is_behind_snapshot, "data is overwritten before it has been sent");
}

static inline void check_against_receive(struct network *network, const struct event *event,
                                         const struct event *receive)
{
    const struct step *step = event->step;
    struct buffer arriving = receive->step->target;
    struct buffer right = {(void *)step->right, step->right ? step->target.count : 0,
                           step->target.type};
    bool is_read = overlap(step->source, arriving) || overlap(right, arriving);
    network_require(network, !is_read || follows(event, receive),
                    "data is used before it has arrived");
    network_require(network, !overlap(step->target, arriving),
                    "a buffer is written while a receive is filling it");
}

static inline void check_hazards(struct network *network, const struct node *node)
{
    const struct event *oldest_send = node->events, *oldest_receive = node->events;
    for (const struct event *event = node->events; event < node->end; event++) {
        if (event->step->kind == STEP_WAIT)
            oldest_send = event;
        if (event->step->kind == STEP_WAIT || event->step->kind == STEP_WAIT_RECEIVES)
            oldest_receive = event;
        for (const struct event *earlier = oldest_send; earlier < event->head; earlier++) {
            if (is_send(earlier->step))
                check_against_send(network, event, earlier);
            else if (earlier >= oldest_receive &&
                     (is_receive(earlier->step) || earlier->step->kind == STEP_FOLD))
                check_against_receive(network, event, earlier);
        }
    }
}
