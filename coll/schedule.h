/* A schedule is one rank's share of a collective, as a list of steps.
 *
 * Steps start in order. Copies and reductions are over at once; sends and receives stay pending
 * until a wait, or the end. Messages between two ranks match in the order of their steps.
 *
 * On a board, the same algorithm sends by publishing: it writes its blocks once into shared memory,
 * where its readers copy or reduce them. A rank publishes at most once in each numbered round,
 * either one block for all its readers or a block for each. */
#pragma once

#include "coll/args.h"

enum {
    ROUND_COUNT = 3,
    ROUND_OF_MESSAGES = ROUND_COUNT,
    /* A rank that gives a longer block waits for its reader. It is the default eager limit, so that
     * the same goes for messages. */
    LONGEST_UNAWAITED_BLOCK = 64 * KIB,
    OWN_OPERAND = -1,
};

enum step_kind {
    STEP_SEND,    /* `source` to `peer` */
    STEP_RECEIVE, /* target = message */
    STEP_COPY,    /* target = source */
    STEP_REDUCE,  /* target = source OP right */
    STEP_WAIT_RECEIVES,
    STEP_WAIT,
    /* On a board. A read or fold may hold up later steps until its peers have published. */
    STEP_PUBLISH, /* a send; `span` of them in a row are one publication */
    STEP_READ,    /* a receive */
    STEP_FOLD,    /* a receive: target = the `span` - 1 operands that follow, in the fixed order */
    STEP_OPERAND, /* what `peer` published, or the fold's `source` if that is OWN_OPERAND */
    STEP_AWAIT_ALL, /* until every rank has entered the collective */
};

struct step {
    enum step_kind kind;
    int peer;
    int round;
    int span;           /* this step and those that belong to it */
    int lag;            /* if not 0, it passes no byte before the step this far back has */
    bool is_one_block;  /* of a publication: all its readers get the same */
    bool is_snapshot;   /* of a publication: later steps overwrite what it has passed */
    bool is_all_to_all; /* in this round, every rank needs every other's publication */
    struct buffer target, source;
    const void *right;
};

/* All zeros is an empty schedule of messages. */
struct schedule {
    /* Set these before the first step. */
    bool reduces_into_right; /* as a user's function does */
    bool is_on_board;
    bool takes_pieces;       /* blocks can be used a piece at a time, as STEP_FOLD does */
    const uint16_t *domains; /* each rank's cache domain, or NULL if there is just one */

    int first_member; /* is added to every peer, for a stage among some of the ranks */

    struct step *steps;
    int step_count, step_capacity;
    int round;
    int publication; /* the first step of this round's, plus 1; or 0 */
    bool wants_snapshot, is_piped;
    void **scratch;
    int scratch_count;
    int64_t scratch_bytes;
    struct buffer spare;       /* for reductions that need a detour */
    bool needs_whole_messages; /* a message that does not fill its buffer is an error */
    int64_t missing_bytes;     /* if not 0, memory ran out and the schedule must not run */
};

void schedule_free(struct schedule *schedule);

/* The sends and receives that follow belong to this round. A schedule starts in round 0. A rank's
 * sends of one round come in a row, and no two go to the same peer. Off a board it does nothing. */
void schedule_round(struct schedule *schedule, int round);

static inline bool schedule_publishes(const struct schedule *schedule)
{
    return schedule->is_on_board && schedule->round != ROUND_OF_MESSAGES;
}

void schedule_send(struct schedule *schedule, struct buffer source, int peer);
void schedule_receive(struct schedule *schedule, struct buffer target, int peer);
void schedule_wait(struct schedule *schedule);
void schedule_wait_receives(struct schedule *schedule);

/* As schedule_wait(), between a fold and the round that sends its result. On a board that round
 * may start on the first pieces, and its receives may overwrite what its senders have folded. */
void schedule_pipe(struct schedule *schedule);

/* Returns what to send in place of a block that the receives of the same round will overwrite,
 * each byte at the same place in their block. */
struct buffer schedule_snapshot(struct schedule *schedule, struct buffer block);

/* Does nothing if both are the same buffer, or empty. */
void schedule_copy(struct schedule *schedule, struct buffer target, struct buffer source);

/* target = left OP right. The target may be either operand. */
void schedule_reduce(struct schedule *schedule, struct buffer target, struct buffer left,
                     struct buffer right);

/* Reduces a peer's message with `other`, which may be the target, and waits for all receives. */
void schedule_receive_reduce(struct schedule *schedule, struct buffer target, struct buffer other,
                             int peer, bool message_is_left);

/* For order_fold(), on a board: reduces what `count` peers from `first` on have published, with
 * `mine` in the place of peer `me`, and waits for all receives. */
void schedule_fold(struct schedule *schedule, struct buffer target, struct buffer mine, int me,
                   int first, int count);

/* On a board. */
void schedule_await_all(struct schedule *schedule);

/* Call after the last step. */
void schedule_finish(struct schedule *schedule, const struct coll_args *args);

/* Memory that lives as long as the schedule, with the count and type of `like`. */
struct buffer schedule_scratch(struct schedule *schedule, struct buffer like);

/* Scratch for blocks that travel together, and so must have the sizes that were announced. */
struct buffer schedule_packed_scratch(struct schedule *schedule, int64_t bytes);
