/* The events that all ranks share: those to come in order of time, and others in queues.
 * All but calendar_lock() need the lock. */
#pragma once

#include "lib/network/event.h"
#include "shm/os/futex.h"
#include "shm/segment.h"

/* All zeros is empty, here and in a queue. */
struct calendar {
    struct futex_lock lock;
    int32_t capacity, due_count;
    int32_t used, vacant; /* places are numbered from 1 */
    shm_offset block;
};

struct event_queue {
    int32_t first, last;
};

void calendar_lock(struct calendar *calendar);
void calendar_unlock(void);

void calendar_add(const struct event *event);

/* NEVER if there is no event. */
int64_t calendar_next_time(void);

struct event calendar_take_next(void);

void queue_append(struct event_queue *queue, const struct event *event);

/* NULL if it is empty. The pointer lasts until an event is added anywhere. */
struct event *queue_first(const struct event_queue *queue);

void queue_drop_first(struct event_queue *queue);
