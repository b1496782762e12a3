#include "coll/schedule.h"

#include <stdlib.h>

enum { KEPT_STEPS = 256, KEPT_SCRATCH_BYTES = MIB };

void schedule_clear(struct schedule *schedule)
{
    size_t scratch_bytes = 0;
    for (int i = 0; i < schedule->scratch_capacity; i++)
        scratch_bytes += schedule->scratch[i].bytes;
    if (schedule->step_capacity > KEPT_STEPS || scratch_bytes > KEPT_SCRATCH_BYTES)
        schedule_free(schedule);
    schedule->step_count = 0;
    schedule->message_count = 0;
    schedule->scratch_count = 0;
    schedule->spare.type = NULL;
    schedule->needs_whole_messages = false;
    schedule->missing_bytes = 0;
}

void schedule_free(struct schedule *schedule)
{
    for (int i = 0; i < schedule->scratch_capacity; i++)
        free(schedule->scratch[i].memory);
    free(schedule->scratch);
    free(schedule->steps);
    *schedule = (struct schedule){0};
}

static struct step *add_step(struct schedule *schedule, enum step_kind kind)
{
    if (schedule->step_count == schedule->step_capacity) {
        schedule->step_capacity = (int)max64(8, 2 * schedule->step_capacity);
        schedule->steps =
            reallocate(schedule->steps, (size_t)schedule->step_capacity * sizeof(struct step));
    }
    struct step *step = &schedule->steps[schedule->step_count++];
    *step = (struct step){.kind = kind};
    return step;
}

static struct step *add_message(struct schedule *schedule, enum step_kind kind, int peer)
{
    struct step *step = add_step(schedule, kind);
    step->peer = peer;
    schedule->message_count++;
    return step;
}

void schedule_send(struct schedule *schedule, struct buffer source, int peer)
{
    add_message(schedule, STEP_SEND, peer)->source = source;
}

void schedule_receive(struct schedule *schedule, struct buffer target, int peer)
{
    add_message(schedule, STEP_RECEIVE, peer)->target = target;
}

void schedule_wait(struct schedule *schedule)
{
    add_step(schedule, STEP_WAIT);
}

void schedule_wait_receives(struct schedule *schedule)
{
    add_step(schedule, STEP_WAIT_RECEIVES);
}

void schedule_copy(struct schedule *schedule, struct buffer target, struct buffer source)
{
    if (target.base == source.base && target.type == source.type && target.count == source.count)
        return;
    struct step *step = add_step(schedule, STEP_COPY);
    step->target = target;
    step->source = source;
}

static struct buffer spare_like(struct schedule *schedule, struct buffer like)
{
    if (schedule->spare.type != like.type || schedule->spare.count < like.count)
        schedule->spare = schedule_scratch(schedule, like);
    like.base = schedule->spare.base;
    return like;
}

static void add_reduction(struct schedule *schedule, struct buffer target, struct buffer left,
                          struct buffer right)
{
    struct step *step = add_step(schedule, STEP_REDUCE);
    step->target = target;
    step->source = left;
    step->right = right.base;
}

void schedule_reduce(struct schedule *schedule, struct buffer target, struct buffer left,
                     struct buffer right)
{
    if (schedule->power != REDUCER_INTO_RIGHT) {
        add_reduction(schedule, target, left, right);
        return;
    }
    struct buffer result = target.base == left.base ? spare_like(schedule, target) : target;
    schedule_copy(schedule, result, right);
    add_reduction(schedule, result, left, result);
    schedule_copy(schedule, target, result);
}

void schedule_receive_reduce(struct schedule *schedule, struct buffer target, struct buffer other,
                             int peer, bool message_is_left)
{
    if (schedule->power == REDUCER_ON_ARRIVAL) {
        struct step *step =
            add_message(schedule, message_is_left ? STEP_RECEIVE_LEFT : STEP_RECEIVE_RIGHT, peer);
        step->target = target;
        step->source = other;
        schedule_wait_receives(schedule);
        return;
    }
    struct buffer message = spare_like(schedule, target);
    schedule_receive(schedule, message, peer);
    schedule_wait_receives(schedule);
    if (message_is_left)
        schedule_reduce(schedule, target, message, other);
    else
        schedule_reduce(schedule, target, other, message);
}

static char *take_scratch(struct schedule *schedule, int64_t bytes)
{
    if (schedule->scratch_count == schedule->scratch_capacity) {
        size_t capacity = (size_t)++schedule->scratch_capacity;
        schedule->scratch = reallocate(schedule->scratch, capacity * sizeof(struct scratch));
        schedule->scratch[capacity - 1] = (struct scratch){0};
    }
    struct scratch *scratch = &schedule->scratch[schedule->scratch_count++];
    if (scratch->bytes < (size_t)bytes) {
        free(scratch->memory);
        scratch->memory = malloc((size_t)bytes);
        scratch->bytes = scratch->memory ? (size_t)bytes : 0;
    }
    if (!scratch->memory)
        schedule->missing_bytes = bytes;
    return scratch->memory;
}

struct buffer schedule_scratch(struct schedule *schedule, struct buffer like)
{
    const struct dtype *type = like.type;
    int64_t last = max64(like.count - 1, 0) * type->extent; /* negative if the extent is */
    /* A user's function may assign whole elements, padding included. */
    int64_t low = min64(type->true_lb, type->lb) + min64(last, 0);
    int64_t high =
        max64(type->true_lb + type->true_extent, type->lb + type->extent) + max64(last, 0);
    uintptr_t memory = (uintptr_t)take_scratch(schedule, high - low + CACHE_LINE);
    like.base = (void *)((memory - (uintptr_t)low + CACHE_LINE - 1) & ~(uintptr_t)(CACHE_LINE - 1));
    return like;
}

struct buffer schedule_packed_scratch(struct schedule *schedule, int64_t bytes)
{
    schedule->needs_whole_messages = true;
    return schedule_scratch(schedule, buffer_of_bytes(NULL, bytes));
}
