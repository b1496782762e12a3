#include "lib/network/simulator.h"

#include "lib/network/links.h"

static int64_t lookahead;

/* Whether the least bound has risen, and whom to ring once the lock is free. */
static bool may_advance;
static int woken[2 * JOB_MAX_RANKS];
static int woken_count;

void simulator_start(void)
{
    bool is_taken[JOB_MAX_RANKS] = {0};
    lookahead = network_model.between_nodes.latency;
    for (int rank = 0; rank < runtime.size; rank++) {
        int node = runtime.job->node_of_rank[rank];
        if (is_taken[node])
            lookahead = network_model.within_node.latency;
        is_taken[node] = true;
    }
    cluster_join();
    cluster_self()->alarm = NEVER;
}

static int64_t bound_of(int rank)
{
    return atomic_load_explicit(&cluster->bounds[rank], memory_order_relaxed);
}

static void set_bound(int rank, int64_t time)
{
    may_advance |= time > bound_of(rank) && rank == cluster->hindmost;
    atomic_store_explicit(&cluster->bounds[rank], time, memory_order_relaxed);
    int64_t least = bound_of(cluster->hindmost);
    if (time < least || (time == least && rank < cluster->hindmost))
        cluster->hindmost = rank;
}

static void find_hindmost(void)
{
    int hindmost = 0;
    int64_t least = NEVER;
    for (int rank = 0; rank < runtime.size; rank++) {
        int64_t bound = bound_of(rank);
        hindmost = bound < least ? rank : hindmost;
        least = min64(bound, least);
    }
    cluster->hindmost = hindmost;
}

static void ring_later(int rank)
{
    if (rank != runtime.rank)
        woken[woken_count++] = rank;
}

static void wake(int rank, int64_t time)
{
    if (bound_of(rank) != NEVER || cluster->ranks[rank].is_excused)
        return;
    set_bound(rank, max64(time, cluster->ranks[rank].clock));
    ring_later(rank);
}

static void deliver(int rank, const struct event *event)
{
    queue_append(&cluster->ranks[rank].inbox, event);
    wake(rank, event->time);
}

static void carry_out(struct event event)
{
    if (event.stage == EVENT_ALARM) {
        wake(event.to, event.time);
    } else if (event.stage != EVENT_ARRIVING) {
        links_carry(event);
    } else {
        deliver(event.to, &event);
        event.token = event.sender_token;
        if (event.news == NEWS_DATA)
            deliver(event.from, &event);
    }
}

static int64_t horizon(void)
{
    int64_t least = bound_of(cluster->hindmost);
    return least == NEVER ? NEVER : least + lookahead;
}

static void advance(void)
{
    if (may_advance)
        find_hindmost();
    may_advance = false;
    while (calendar_next_time() < horizon())
        carry_out(calendar_take_next());
    if (horizon() == NEVER)
        return;
    cluster->settled = max64(cluster->settled, horizon());
    if (cluster->ranks[cluster->hindmost].wants_turn) {
        cluster->ranks[cluster->hindmost].wants_turn = false;
        ring_later(cluster->hindmost);
    }
}

void simulator_lock(void)
{
    calendar_lock(&cluster->calendar);
}

void simulator_unlock(void)
{
    advance();
    calendar_unlock();
    for (int i = 0; i < woken_count; i++)
        doorbell_wake(&runtime.job->processes[woken[i]].bell);
    woken_count = 0;
}

int simulator_hindmost(void)
{
    advance();
    return horizon() == NEVER ? -1 : cluster->hindmost;
}

void simulator_raise_bound(int rank, int64_t time)
{
    set_bound(rank, max64(time, bound_of(rank)));
}

void simulator_excuse(int rank)
{
    cluster->ranks[rank].is_excused = true;
    set_bound(rank, NEVER);
}

static int64_t rejoin(int64_t clock)
{
    clock = max64(clock, cluster->settled - lookahead);
    cluster_self()->is_excused = false;
    set_bound(runtime.rank, clock);
    return clock;
}

int64_t simulator_resume(int64_t clock)
{
    simulator_lock();
    clock = rejoin(clock);
    simulator_unlock();
    return clock;
}

int64_t simulator_post(int64_t clock, struct event event)
{
    simulator_lock();
    clock = rejoin(clock);
    event.time += clock;
    calendar_add(&event);
    simulator_unlock();
    return clock;
}

static enum outlook look_in_inbox(int64_t clock, int64_t until, struct event *news)
{
    struct event_queue *inbox = &cluster_self()->inbox;
    const struct event *first = queue_first(inbox);
    if (first && first->time <= until) {
        *news = *first;
        queue_drop_first(inbox);
        set_bound(runtime.rank, max64(clock, news->time));
        return OUTLOOK_NEWS;
    }
    if (!first && until >= cluster->settled)
        return OUTLOOK_BLOCKED;
    set_bound(runtime.rank, max64(clock, until));
    return OUTLOOK_CLEAR;
}

static void block(int64_t clock, int64_t until)
{
    struct cluster_rank *self = cluster_self();
    if (until != NEVER && until != self->alarm) {
        self->alarm = until;
        calendar_add(&(struct event){.time = until, .to = runtime.rank, .stage = EVENT_ALARM});
    }
    self->clock = clock;
    set_bound(runtime.rank, NEVER);
    advance();
}

enum outlook simulator_look(int64_t clock, int64_t until, struct event *news)
{
    simulator_lock();
    cluster_self()->is_excused = false;
    enum outlook outlook = look_in_inbox(clock, until, news);
    while (outlook == OUTLOOK_BLOCKED) {
        block(clock, until);
        if (bound_of(runtime.rank) == NEVER)
            break;
        outlook = look_in_inbox(clock, until, news);
    }
    simulator_unlock();
    return outlook;
}

void simulator_ask_for_turn(int64_t clock)
{
    simulator_lock();
    rejoin(clock);
    cluster_self()->wants_turn = true;
    simulator_unlock();
}
