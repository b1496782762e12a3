#include "coll/schedule.h"

#include <stdlib.h>

void schedule_free(struct schedule *schedule)
{
    for (int i = 0; i < schedule->scratch_count; i++)
        free(schedule->scratch[i]);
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
    *step = (struct step){.kind = kind, .round = ROUND_OF_MESSAGES, .span = 1};
    return step;
}

static struct step *add_message(struct schedule *schedule, enum step_kind kind, int peer)
{
    struct step *step = add_step(schedule, kind);
    step->peer = peer == OWN_OPERAND ? peer : schedule->first_member + peer;
    if (schedule_publishes(schedule))
        step->round = schedule->round;
    return step;
}

void schedule_round(struct schedule *schedule, int round)
{
    schedule->round = round;
    schedule->publication = 0;
    schedule->wants_snapshot = false;
}

static bool is_same_buffer(struct buffer a, struct buffer b)
{
    return a.base == b.base && a.type == b.type && a.count == b.count;
}

static void publish(struct schedule *schedule, struct buffer source, int peer)
{
    struct step *step = add_message(schedule, STEP_PUBLISH, peer);
    step->source = source;
    if (schedule->publication) {
        struct step *first = &schedule->steps[schedule->publication - 1];
        INVARIANT(first + first->span == step);
        first->span++;
        first->is_one_block &= is_same_buffer(first->source, source);
        return;
    }
    schedule->publication = schedule->step_count;
    step->is_one_block = true;
    step->is_snapshot = schedule->wants_snapshot;
    if (!schedule->is_piped)
        return;
    schedule->is_piped = false;
    while (step[-step->lag].kind != STEP_FOLD)
        step->lag++;
}

void schedule_send(struct schedule *schedule, struct buffer source, int peer)
{
    if (schedule_publishes(schedule))
        publish(schedule, source, peer);
    else
        add_message(schedule, STEP_SEND, peer)->source = source;
}

/* A step that overwrites a snapshot stays behind it. */
static void set_target(struct schedule *schedule, struct step *step, struct buffer target)
{
    step->target = target;
    if (schedule->wants_snapshot && schedule->publication)
        step->lag = schedule->step_count - schedule->publication;
}

void schedule_receive(struct schedule *schedule, struct buffer target, int peer)
{
    enum step_kind kind = schedule_publishes(schedule) ? STEP_READ : STEP_RECEIVE;
    set_target(schedule, add_message(schedule, kind, peer), target);
}

void schedule_fold(struct schedule *schedule, struct buffer target, struct buffer mine, int me,
                   int first, int count)
{
    struct step *fold = add_message(schedule, STEP_FOLD, OWN_OPERAND);
    set_target(schedule, fold, target);
    fold->source = mine;
    fold->span += count;
    for (int peer = first; peer < first + count; peer++)
        add_message(schedule, STEP_OPERAND, peer == me ? OWN_OPERAND : peer);
    schedule_wait_receives(schedule);
}

void schedule_await_all(struct schedule *schedule)
{
    add_step(schedule, STEP_AWAIT_ALL);
}

void schedule_pipe(struct schedule *schedule)
{
    int count = schedule->step_count;
    schedule->is_piped = count >= 2 && schedule->steps[count - 2].kind == STEP_OPERAND &&
                         schedule->steps[count - 1].kind == STEP_WAIT_RECEIVES;
    if (schedule->is_piped)
        schedule->step_count--;
    else
        schedule_wait(schedule);
}

struct buffer schedule_snapshot(struct schedule *schedule, struct buffer block)
{
    schedule->wants_snapshot = schedule_publishes(schedule) && schedule->takes_pieces;
    if (schedule->wants_snapshot)
        return block;
    struct buffer copy = schedule_scratch(schedule, buffer_of_bytes(NULL, buffer_bytes(block)));
    schedule_copy(schedule, copy, block);
    return copy;
}

/* A rank of a regular collective that publishes to all and reads from all is like every other. */
void schedule_finish(struct schedule *schedule, const struct coll_args *args)
{
    if (!schedule->is_on_board || coll_may_be_sparse(args->kind))
        return;
    int peer_counts[ROUND_COUNT + 1] = {0};
    struct step *end = schedule->steps + schedule->step_count;
    for (struct step *step = schedule->steps; step < end; step++)
        peer_counts[step->round] += step->peer != OWN_OPERAND;
    for (struct step *step = schedule->steps; step < end; step++)
        step->is_all_to_all =
            step->round < ROUND_COUNT && peer_counts[step->round] == 2 * (args->size - 1);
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
    if (is_same_buffer(target, source) || (buffer_bytes(target) == 0 && buffer_bytes(source) == 0))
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
    if (!schedule->reduces_into_right) {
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
    size_t count = (size_t)++schedule->scratch_count;
    schedule->scratch = reallocate(schedule->scratch, count * sizeof *schedule->scratch);
    schedule->scratch[count - 1] = malloc((size_t)bytes);
    schedule->scratch_bytes += bytes;
    if (!schedule->scratch[count - 1])
        schedule->missing_bytes = bytes;
    return schedule->scratch[count - 1];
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
