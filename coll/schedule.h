/* A schedule is one rank's share of a collective, as a list of steps.
 *
 * Steps start in order. Copies and reductions are over at once; sends and receives stay pending
 * until a wait, or the end. Messages between two ranks match in the order of their steps. */
#pragma once

#include "coll/args.h"

enum step_kind {
    STEP_SEND,          /* `source` to `peer` */
    STEP_RECEIVE,       /* target = message */
    STEP_RECEIVE_LEFT,  /* target = message OP source */
    STEP_RECEIVE_RIGHT, /* target = source OP message */
    STEP_COPY,          /* target = source */
    STEP_REDUCE,        /* target = source OP right */
    STEP_WAIT_RECEIVES,
    STEP_WAIT,
};

struct step {
    enum step_kind kind;
    int peer;
    struct buffer target, source;
    const void *right;
};

/* What the operation of a reduction can do. Each level includes those before it. */
enum reducer_power {
    REDUCER_INTO_RIGHT, /* a user's function, whose target is its right operand */
    REDUCER_ANYWHERE,
    REDUCER_ON_ARRIVAL, /* STEP_RECEIVE_LEFT and STEP_RECEIVE_RIGHT */
};

struct scratch {
    char *memory;
    size_t bytes;
};

/* All zeros is an empty schedule. */
struct schedule {
    struct step *steps;
    int step_count, step_capacity;
    int message_count;
    struct scratch *scratch;
    int scratch_count, scratch_capacity;
    struct buffer spare; /* for reductions that need a detour */
    enum reducer_power power;
    bool needs_whole_messages; /* a message that does not fill its buffer is an error */
    int64_t missing_bytes;     /* if not 0, memory ran out and the schedule must not run */
};

/* Empties the schedule. It keeps a modest amount of memory, so that the next needs none. */
void schedule_clear(struct schedule *schedule);
void schedule_free(struct schedule *schedule);

void schedule_send(struct schedule *schedule, struct buffer source, int peer);
void schedule_receive(struct schedule *schedule, struct buffer target, int peer);
void schedule_wait(struct schedule *schedule);
void schedule_wait_receives(struct schedule *schedule);

/* Does nothing if both are the same buffer. */
void schedule_copy(struct schedule *schedule, struct buffer target, struct buffer source);

/* target = left OP right. The target may be either operand. */
void schedule_reduce(struct schedule *schedule, struct buffer target, struct buffer left,
                     struct buffer right);

/* Reduces a peer's message with `other`, which may be the target, and waits for all receives. */
void schedule_receive_reduce(struct schedule *schedule, struct buffer target, struct buffer other,
                             int peer, bool message_is_left);

/* Memory that lives as long as the schedule, with the count and type of `like`. */
struct buffer schedule_scratch(struct schedule *schedule, struct buffer like);

/* Scratch for blocks that travel together, and so must have the sizes that were announced. */
struct buffer schedule_packed_scratch(struct schedule *schedule, int64_t bytes);
