#include "lib/network/calendar.h"

#include "lib/process/runtime.h"

#include <string.h>

enum { FIRST_CAPACITY = 1024 };

/* An entry of a binary heap. */
struct due {
    int64_t time;
    uint64_t order;
    int32_t place;
};

/* The calendar that this process has locked, and the two arrays in its block. */
static struct calendar *calendar;
static struct event *events;
static struct due *dues;

static size_t block_bytes(int32_t capacity)
{
    return (size_t)capacity * (sizeof *events + sizeof *dues);
}

static void find_arrays(void)
{
    events = segment_at(&runtime.segment, calendar->block);
    dues = (struct due *)(events + calendar->capacity);
}

void calendar_lock(struct calendar *shared)
{
    futex_lock(&shared->lock);
    calendar = shared;
    find_arrays();
}

void calendar_unlock(void)
{
    futex_unlock(&calendar->lock);
}

static void grow(void)
{
    const struct event *old_events = events;
    const struct due *old_dues = dues;
    shm_offset old_block = calendar->block;
    int32_t old_capacity = calendar->capacity;
    calendar->capacity = old_block ? 2 * old_capacity : FIRST_CAPACITY;
    calendar->block = heap_allocate(&runtime.segment, block_bytes(calendar->capacity));
    find_arrays();
    if (!old_block)
        return;
    memcpy(events, old_events, (size_t)old_capacity * sizeof *events);
    memcpy(dues, old_dues, (size_t)calendar->due_count * sizeof *dues);
    heap_free(&runtime.segment, old_block, block_bytes(old_capacity));
}

static int32_t store(const struct event *event)
{
    int32_t place = calendar->vacant;
    if (place) {
        calendar->vacant = events[place].next;
    } else {
        place = ++calendar->used;
        if (place >= calendar->capacity)
            grow();
    }
    events[place] = *event;
    events[place].next = 0;
    return place;
}

static void vacate(int32_t place)
{
    events[place].next = calendar->vacant;
    calendar->vacant = place;
}

static bool is_before(struct due one, struct due other)
{
    return one.time != other.time ? one.time < other.time : one.order < other.order;
}

void calendar_add(const struct event *event)
{
    struct due due = {event->time, event->order, store(event)};
    int32_t hole = calendar->due_count++;
    for (; hole > 0 && is_before(due, dues[(hole - 1) / 2]); hole = (hole - 1) / 2)
        dues[hole] = dues[(hole - 1) / 2];
    dues[hole] = due;
}

int64_t calendar_next_time(void)
{
    return calendar->due_count > 0 ? dues->time : NEVER;
}

struct event calendar_take_next(void)
{
    struct event event = events[dues->place];
    vacate(dues->place);
    int32_t count = --calendar->due_count;
    int32_t hole = 0;
    for (int32_t child = 1; child < count; hole = child, child = 2 * child + 1) {
        child += child + 1 < count && is_before(dues[child + 1], dues[child]);
        if (!is_before(dues[child], dues[count]))
            break;
        dues[hole] = dues[child];
    }
    dues[hole] = dues[count];
    return event;
}

void queue_append(struct event_queue *queue, const struct event *event)
{
    int32_t place = store(event);
    if (queue->first)
        events[queue->last].next = place;
    else
        queue->first = place;
    queue->last = place;
}

struct event *queue_first(const struct event_queue *queue)
{
    return queue->first ? &events[queue->first] : NULL;
}

void queue_drop_first(struct event_queue *queue)
{
    int32_t place = queue->first;
    queue->first = events[place].next;
    vacate(place);
}
