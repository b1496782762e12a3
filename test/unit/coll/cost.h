/* What a collective costs on a modelled machine: the time from a common start until the last rank
 * is through, the cache lines that change cores, and the wake-ups.
 *
 * docs/performance.md gives the source of each constant, and what the model leaves out. */
#pragma once

#include "network.h"

#include <math.h>

struct machine {
    const char *name;
    int cores;                  /* 0 for as many as there are ranks */
    int domains;                /* of cores that share a cache */
    double near_line, far_line; /* nanoseconds until a core sees another's store */
};

/* In nanoseconds. */
static const double LOCAL_BYTE = 0.028, NEAR_BYTE = 0.037, FAR_BYTE = 0.08, WAKE_UP = 4000;
static const double PLAIN_STEP = 5, MESSAGE_STEP = 40, BELL_CHECK = 1;

enum {
    OVERLAPPING_FETCHES = 4, /* of lines that are there already */
    BYTES_BESIDE_MARK = 32,  /* which share the line that announces them */
    PIECE_BYTES = 32 * KIB,  /* that a reader can start on */
};

struct cost {
    double nanoseconds;
    int64_t near_lines, far_lines, wake_ups;
};

struct core {
    double clock;
    int rank;  /* that ran last, or -1 */
    int users; /* ranks */
};

struct runner {
    struct core *core;
    int domain;
    double stopped_at;
    const struct event *awaited; /* NULL if it can go on */
};

struct timing {
    struct network *network;
    const struct machine *machine;
    struct runner *runners;
    struct cost cost;
};

/* As mpiexec starts them: evenly, in blocks. */
static inline int machine_domain(const struct machine *machine, int rank, int size)
{
    return rank * machine->domains / size;
}

static inline double later(double one, double other)
{
    return one > other ? one : other;
}

static inline double bytes_of(struct buffer buffer)
{
    return (double)buffer_bytes(buffer);
}

static inline double ready_at(const struct event *event)
{
    if (!event || !(is_send(event->step) ? event->is_posted : event->is_done))
        return event ? INFINITY : 0;
    return is_send(event->step) ? event->first_piece_at : event->done_at;
}

/* Whether the rank can go on to use the event. It gives up a core that others need, or spins. */
static inline bool await(struct runner *runner, const struct event *event)
{
    double at = ready_at(event);
    bool stops = at == INFINITY || (at > runner->core->clock && runner->core->users > 1);
    runner->awaited = stops ? event : NULL;
    return !stops;
}

static inline bool is_near(const struct timing *timing, const struct event *event)
{
    return timing->runners[event->rank].domain == timing->runners[event->partner->rank].domain;
}

static inline void time_write(struct core *core, struct event *send)
{
    double bytes = bytes_of(send->step->source);
    core->clock += PLAIN_STEP + (send->step->kind == STEP_SEND ? MESSAGE_STEP : 0);
    send->first_piece_at = core->clock + (bytes < PIECE_BYTES ? bytes : PIECE_BYTES) * LOCAL_BYTE;
    send->done_at = core->clock += bytes * LOCAL_BYTE;
}

/* One line announces a publication, and serves its far readers one after the other. */
static inline void time_sends(struct timing *timing, struct core *core, struct event *head)
{
    struct event *end = head + head->step->span;
    struct event *written_end = head->step->is_one_block ? head + 1 : end;
    for (struct event *send = head; send < written_end; send++)
        time_write(core, send);
    double done_at = core->clock;
    bool streams = bytes_of(head->step->source) > PIECE_BYTES;
    double announced_at = streams ? head->first_piece_at : done_at;
    int far_readers = 0;
    for (struct event *send = head; send < end; send++) {
        int ahead = is_near(timing, send) ? 0 : far_readers++;
        send->first_piece_at =
            announced_at + ahead * timing->machine->far_line / OVERLAPPING_FETCHES / core->users;
        send->done_at = done_at;
        send->is_posted = true;
    }
    core->clock += head->step->span * BELL_CHECK;
}

static inline void time_receive(struct timing *timing, struct event *receive)
{
    const struct event *send = receive->partner;
    struct runner *runner = &timing->runners[receive->rank];
    bool near = is_near(timing, send);
    double line = near ? timing->machine->near_line : timing->machine->far_line;
    /* The first of a core's ranks fetches a publication's line for all of them. */
    line /= send->step->kind == STEP_PUBLISH ? runner->core->users : 1;
    double byte = near ? NEAR_BYTE : FAR_BYTE, bytes = bytes_of(send->step->source);

    double clock =
        later(runner->core->clock + line / OVERLAPPING_FETCHES, send->first_piece_at + line);
    clock += PLAIN_STEP + (send->step->kind == STEP_SEND ? MESSAGE_STEP : 0);
    /* The mark says where the data is, so that fetch cannot start before. */
    clock += (bytes > BYTES_BESIDE_MARK ? line / OVERLAPPING_FETCHES : 0) + bytes * byte;
    receive->done_at = runner->core->clock = later(clock, send->done_at);
    receive->is_done = true;

    int64_t lines = (buffer_bytes(send->step->source) + BYTES_BESIDE_MARK - 1) / CACHE_LINE + 1;
    if (timing->runners[send->rank].core != runner->core)
        *(near ? &timing->cost.near_lines : &timing->cost.far_lines) += lines;
}

static inline bool time_receives(struct timing *timing, struct node *node, struct runner *runner)
{
    for (; node->oldest_receive < node->next; node->oldest_receive++) {
        if (!is_receive(node->oldest_receive->step))
            continue;
        if (!await(runner, node->oldest_receive->partner))
            return false;
        time_receive(timing, node->oldest_receive);
    }
    return true;
}

static inline bool await_readers(struct node *node, struct runner *runner)
{
    for (; node->oldest_send < node->next; node->oldest_send++) {
        const struct event *send = node->oldest_send;
        if (!is_send(send->step) || buffer_bytes(send->step->source) <= LONGEST_UNAWAITED_BLOCK)
            continue;
        if (!await(runner, send->partner))
            return false;
        runner->core->clock = later(runner->core->clock, send->partner->done_at);
    }
    return true;
}

/* Returns false if the step must wait. */
static inline bool time_step(struct timing *timing, struct node *node, struct runner *runner)
{
    const struct step *step = node->next->step;
    if (step->kind == STEP_WAIT || step->kind == STEP_WAIT_RECEIVES)
        return time_receives(timing, node, runner) &&
               (step->kind != STEP_WAIT || await_readers(node, runner));
    if (is_send(step)) {
        if (step->lag && !time_receives(timing, node, runner))
            return false;
        time_sends(timing, runner->core, node->next);
    } else if (step->kind == STEP_COPY || step->kind == STEP_REDUCE) {
        runner->core->clock += PLAIN_STEP + bytes_of(step->target) * LOCAL_BYTE;
    }
    return true;
}

static inline double could_start_at(const struct runner *runner)
{
    return later(runner->core->clock, ready_at(runner->awaited));
}

/* The rank that can run first, or of those the one that has waited longest. Or -1. */
static inline int next_to_run(const struct timing *timing, int last)
{
    int size = timing->network->size, best = -1;
    double best_start = INFINITY;
    for (int turn = 1; turn <= size; turn++) {
        int rank = (last + turn) % size;
        const struct runner *runner = &timing->runners[rank];
        const struct node *node = &timing->network->nodes[rank];
        double start = node->next < node->end ? could_start_at(runner) : INFINITY;
        if (start < INFINITY && runner->core->users == 1)
            return rank;
        if (start < best_start || (start == best_start && best >= 0 &&
                                   runner->stopped_at < timing->runners[best].stopped_at)) {
            best = rank;
            best_start = start;
        }
    }
    return best;
}

static inline void run_until_stopped(struct timing *timing, int rank)
{
    struct runner *runner = &timing->runners[rank];
    struct node *node = &timing->network->nodes[rank];
    struct core *core = runner->core;
    core->clock = could_start_at(runner);
    if (core->rank != rank && core->rank >= 0) {
        core->clock += WAKE_UP;
        timing->cost.wake_ups++;
    }
    core->rank = rank;
    while (node->next < node->end && time_step(timing, node, runner))
        node->next += node->next->step->span;
    runner->stopped_at = core->clock;
    timing->cost.nanoseconds = later(timing->cost.nanoseconds, core->clock);
}

/* The network must be connected. */
static inline struct cost cost_on(const struct machine *machine, struct network *network)
{
    int size = network->size;
    int core_count = machine->cores ? (int)min64(machine->cores, size) : size;
    struct core *cores = allocate_zeroed((size_t)core_count, sizeof *cores);
    struct timing timing = {.network = network,
                            .machine = machine,
                            .runners = allocate((size_t)size * sizeof(struct runner))};
    for (int rank = 0; rank < size; rank++) {
        struct core *core = &cores[rank * core_count / size];
        *core = (struct core){.rank = -1, .users = core->users + 1};
        timing.runners[rank] =
            (struct runner){.core = core, .domain = machine_domain(machine, rank, size)};
    }
    network_rewind(network);
    for (int rank = -1; (rank = next_to_run(&timing, rank)) >= 0;)
        run_until_stopped(&timing, rank);
    for (int rank = 0; rank < size; rank++)
        network_require(network, network->nodes[rank].next == network->nodes[rank].end, "deadlock");
    free(timing.runners);
    free(cores);
    return timing.cost;
}
