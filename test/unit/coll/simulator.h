/* Runs the schedules of many ranks in one process, with no buffering, and counts what they cost. */
#pragma once

#include "coll/schedule.h"
#include "dtype/cursor.h"
#include "test/unit/unit.h"

/* Unlike ck_assert(), this costs no system call when it holds. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("%s: %s", simulation.label, #condition);                                  \
    } while (0)

struct simulated_rank {
    struct schedule schedule;
    int first_local, first_remote, local_size; /* turn a schedule's peers into ranks here */
    int next_step, pending_sends, pending_receives;
    int round, arriving_round; /* the longest chain of messages behind it, now and after a wait */
    int64_t sent_bytes, received_bytes;
    struct pending *pendings; /* one for each message */
    int pending_count;
};

struct pending {
    const struct step *step;
    int round;
    uint64_t checksum;
    struct pending *next;
};

/* Holds only sends or only receives. */
struct channel {
    struct pending *oldest, *newest;
};

static struct {
    char label[100];
    int size;
    struct simulated_rank *ranks;
    struct channel *channels;
    int64_t message_count;
} simulation;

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

static inline uint64_t checksum(struct buffer buffer)
{
    uint64_t sum = 0;
    for (int64_t i = 0, count = buffer_bytes(buffer) / 8; i < count; i++)
        sum += ((const uint64_t *)buffer.base)[i];
    return sum;
}

static inline void deliver(struct simulated_rank *sender, const struct pending *send,
                           struct simulated_rank *receiver, const struct step *receive)
{
    struct buffer message = send->step->source;
    REQUIRE(buffer_bytes(message) == buffer_bytes(receive->target));
    if (receive->kind == STEP_RECEIVE_LEFT)
        combine_all(receive->target, message.base, receive->source.base);
    else if (receive->kind == STEP_RECEIVE_RIGHT)
        combine_all(receive->target, receive->source.base, message.base);
    else
        copy_bytes(receive->target.base, message.base, (size_t)buffer_bytes(message));
    REQUIRE(checksum(message) == send->checksum);

    sender->pending_sends--;
    sender->sent_bytes += buffer_bytes(message);
    receiver->pending_receives--;
    receiver->received_bytes += buffer_bytes(message);
    receiver->arriving_round = (int)max64(receiver->arriving_round, send->round + 1);
    simulation.message_count++;
}

static inline void post_message(int me, const struct step *step)
{
    struct simulated_rank *rank = &simulation.ranks[me];
    int peer = step->peer < rank->local_size ? rank->first_local + step->peer
                                             : rank->first_remote + step->peer - rank->local_size;
    bool sends = step->kind == STEP_SEND;
    struct pending *mine = &rank->pendings[rank->pending_count++];
    *mine = (struct pending){step, rank->round, sends ? checksum(step->source) : 0, NULL};
    ++*(sends ? &rank->pending_sends : &rank->pending_receives);

    int from = sends ? me : peer, to = sends ? peer : me;
    struct channel *channel = &simulation.channels[from * simulation.size + to];
    struct pending *other = channel->oldest;
    if (other && (other->step->kind == STEP_SEND) != sends) {
        channel->oldest = other->next;
        deliver(&simulation.ranks[from], sends ? mine : other, &simulation.ranks[to],
                sends ? other->step : step);
        return;
    }
    *(other ? &channel->newest->next : &channel->oldest) = mine;
    channel->newest = mine;
}

/* Returns false if the step must wait. */
static inline bool take_step(int me, const struct step *step)
{
    struct simulated_rank *rank = &simulation.ranks[me];
    switch (step->kind) {
    case STEP_COPY:
        REQUIRE(buffer_bytes(step->target) == buffer_bytes(step->source));
        copy_bytes(step->target.base, step->source.base, (size_t)buffer_bytes(step->source));
        return true;
    case STEP_REDUCE:
        REQUIRE(rank->schedule.power != REDUCER_INTO_RIGHT || step->target.base == step->right);
        combine_all(step->target, step->source.base, step->right);
        return true;
    case STEP_WAIT:
    case STEP_WAIT_RECEIVES:
        if (rank->pending_receives > 0 || (step->kind == STEP_WAIT && rank->pending_sends > 0))
            return false;
        rank->round = rank->arriving_round;
        return true;
    default:
        post_message(me, step);
        return true;
    }
}

static inline void simulation_open(int size)
{
    simulation.size = size;
    simulation.message_count = 0;
    simulation.ranks = allocate_zeroed((size_t)size, sizeof *simulation.ranks);
    simulation.channels = allocate_zeroed((size_t)size * (size_t)size, sizeof(struct channel));
}

/* Ranks take turns, upwards or downwards, until all are through. */
static inline void simulation_run(bool upwards)
{
    for (int me = 0; me < simulation.size; me++) {
        struct simulated_rank *rank = &simulation.ranks[me];
        schedule_wait(&rank->schedule);
        rank->pendings =
            allocate(((size_t)rank->schedule.message_count + 1) * sizeof(struct pending));
    }
    for (bool moved = true; moved;) {
        moved = false;
        for (int turn = 0; turn < simulation.size; turn++) {
            int me = upwards ? turn : simulation.size - 1 - turn;
            struct simulated_rank *rank = &simulation.ranks[me];
            while (rank->next_step < rank->schedule.step_count &&
                   take_step(me, &rank->schedule.steps[rank->next_step])) {
                rank->next_step++;
                moved = true;
            }
        }
    }
    for (int me = 0; me < simulation.size; me++)
        REQUIRE(simulation.ranks[me].next_step == simulation.ranks[me].schedule.step_count);
}

static inline void simulation_close(void)
{
    for (int me = 0; me < simulation.size; me++) {
        schedule_free(&simulation.ranks[me].schedule);
        free(simulation.ranks[me].pendings);
    }
    free(simulation.ranks);
    free(simulation.channels);
}
