#include "lib/network/windows.h"

#include "lib/datatype/datatype.h"
#include "lib/inspect/arguments.h"
#include "lib/network/cluster.h"
#include "lib/network/tally.h"
#include "lib/network/timeline.h"
#include "lib/p2p/request.h"
#include "lib/rma/epoch.h"
#include "lib/rma/lock.h"

#include <stdlib.h>

enum subject { OPERATIONS, FETCHES, POSTS, COMPLETES, LOCKS };
enum { EVERY_TARGET = -1 };

/* An operation that is not over on the network. */
struct flight {
    uint64_t context;
    int target;
    bool fetches;
    struct request *request; /* that completes with it, or NULL */
};

static uint64_t key_of(uint64_t context, enum subject subject, int rank)
{
    return mix64(mix64(context) + ((uint64_t)subject << 32 | (uint32_t)rank));
}

static uint64_t window_key(const struct win *win, enum subject subject, int rank)
{
    return key_of(win->comm->context, subject, rank);
}

/* The member's world rank, or -1 if no network lies between it and this rank. */
static int distant_rank(const struct win *win, int64_t member)
{
    const struct peer *peer = member >= 0 && member < win->size ? win->comm->peers[member] : NULL;
    return peer && peer != peer_self() && !comm_spans_jobs(win->comm) ? peer->rank : -1;
}

static void count_flight(const struct flight *flight, int change)
{
    for (enum subject each = OPERATIONS; each <= (flight->fetches ? FETCHES : OPERATIONS); each++) {
        tally_add(key_of(flight->context, each, flight->target), change);
        tally_add(key_of(flight->context, each, EVERY_TARGET), change);
    }
    expected_news -= change;
}

static bool end_flight(const struct event *news)
{
    struct flight *flight = (struct flight *)(uintptr_t)news->token;
    count_flight(flight, 1);
    if (flight->request)
        request_complete(flight->request);
    free(flight);
    return true;
}

/* A fetch is a request to the target, and the data's way back. */
static void launch(const struct call *call, const struct win *win, int target)
{
    int self = runtime.rank;
    int other = distant_rank(win, target);
    const struct wire *wire = cluster_wire(self, other);
    bool fetches = call_is(call, "Get Rget") || call_has(call, "result_addr");
    struct flight *flight = allocate(sizeof *flight);
    *flight = (struct flight){win->comm->context, target, fetches, NULL};
    if (fetches && call_has(call, "request")) {
        flight->request = request_from_handle(*call_requests(call).handles);
        flight->request->complete = false;
    }
    count_flight(flight, -1);
    timeline_spend(wire->overhead);
    timeline_post((struct event){.time = fetches ? 2 * wire->latency : wire->latency,
                                 .order = timeline_next_order(),
                                 .bytes = call_target_bytes(call),
                                 .token = (uintptr_t)flight,
                                 .from = fetches ? other : self,
                                 .to = fetches ? self : other,
                                 .news = fetches ? NEWS_OPERATION : NEWS_PUT});
}

static void follow_operation(const struct call *call, const struct win *win)
{
    int target = (int)call_number(call, "target_rank");
    if (distant_rank(win, target) < 0)
        return;
    /* It must have happened before the next rank has its turn. */
    if (epoch_is_passive(win))
        endpoint_complete(win->targets[target].endpoint, REMOTELY);
    if (win->epoch == EPOCH_START)
        tally_await(window_key(win, POSTS, target));
    launch(call, win, target);
}

static void signal_each(const struct win *win, enum subject subject, bitmap *members)
{
    BITMAP_FOR_EACH (member, members, win->size)
        if (distant_rank(win, member) >= 0)
            tally_signal(window_key(win, subject, win->rank), distant_rank(win, member));
}

static void expect_each(const struct win *win, enum subject subject, bitmap *members)
{
    BITMAP_FOR_EACH (member, members, win->size)
        if (distant_rank(win, member) >= 0)
            tally_add(window_key(win, subject, member), -1);
}

static void follow_active_target(const struct call *call, const struct win *win)
{
    if (call_is(call, "Win_post")) {
        signal_each(win, POSTS, win->posted);
        expect_each(win, COMPLETES, win->posted);
    } else if (call_is(call, "Win_start")) {
        expect_each(win, POSTS, win->started);
        BITMAP_FOR_EACH (target, win->started, win->size)
            if (win->targets[target].is_open)
                tally_await(window_key(win, POSTS, target));
    } else if (call_is(call, "Win_complete")) {
        signal_each(win, COMPLETES, win->started);
    } else if (call_is(call, "Win_wait Win_test") && !win->is_exposed) {
        BITMAP_FOR_EACH (origin, win->posted, win->size)
            tally_await(window_key(win, COMPLETES, origin));
    }
}

/* The request for a lock travels to its target, and the answer back. */
static void travel_for_lock(const struct call *call, const struct win *win)
{
    int target = distant_rank(win, call_number(call, "rank"));
    if (target < 0 || call_number(call, "assert"))
        return;
    timeline_add(cluster_wire(runtime.rank, target)->latency);
    timeline_catch_up();
}

/* Signals to those whom the coming release lets in. They know of it when their real waits end. */
static void pass_lock_on(const struct win *win, const struct control *control, bool exclusive)
{
    uint64_t before = atomic_load(&control->lock_releases);
    uint64_t after = before + ticket_increment(exclusive);
    for (int member = 0; member < win->size; member++) {
        uint32_t state = atomic_load(&control->origins[member].lock_state);
        uint64_t ticket = atomic_load(&control->origins[member].ticket);
        bool wants_all = state == WANTS_EXCLUSIVE;
        int rank = wants_all || state == WANTS_SHARED ? distant_rank(win, member) : -1;
        if (rank < 0 || ticket_is_due_after(before, ticket, wants_all) ||
            !ticket_is_due_after(after, ticket, wants_all))
            continue;
        cluster->ranks[rank].promised_locks++;
        tally_signal(key_of(0, LOCKS, 0), rank);
    }
}

static void release_locks(const struct call *call, const struct win *win)
{
    int64_t rank = call_number(call, "rank");
    if (call_is(call, "Win_unlock_all") && win->epoch == EPOCH_LOCK_ALL && win->holds_whole)
        pass_lock_on(win, win->whole, false);
    if (call_is(call, "Win_unlock") && rank >= 0 && rank < win->size &&
        win->targets[rank].lock >= HELD_SHARED)
        pass_lock_on(win, win->targets[rank].control, win->targets[rank].lock == HELD_EXCLUSIVE);
}

static void await_operations(const struct call *call, const struct win *win)
{
    int target = call_has(call, "rank") ? (int)call_number(call, "rank") : EVERY_TARGET;
    tally_await(window_key(win, call_is(call, "Win_flush_local*") ? FETCHES : OPERATIONS, target));
}

void windows_before(const struct call *call)
{
    const struct win *win = call_object(call, OBJECT_WIN);
    if (!win)
        return;
    if (call_is(call, "Win_fence Win_complete Win_flush* Win_unlock*"))
        await_operations(call, win);
    if (call_is(call, "Win_lock"))
        travel_for_lock(call, win);
    if (call_is(call, "Win_lock* Win_unlock* Win_flush* Win_sync Win_test Win_complete") ||
        (call_has(call, "target_rank") && epoch_is_passive(win)))
        timeline_take_turn();
    release_locks(call, win);
}

void windows_after(const struct call *call)
{
    if (call_is(call, "Win_allocate* Win_create Win_create_dynamic"))
        cluster_self()->absence.has_windows = true;
    const struct win *win = call_object(call, OBJECT_WIN);
    if (!win)
        return;
    if (call_has(call, "target_rank"))
        follow_operation(call, win);
    follow_active_target(call, win);
    if (call_is(call, "Win_lock*")) {
        tally_add(key_of(0, LOCKS, 0), -atomic_exchange(&cluster_self()->promised_locks, 0));
        tally_await(key_of(0, LOCKS, 0));
    }
    if (call_is(call, "Win_lock"))
        travel_for_lock(call, win);
}

void windows_listen(void)
{
    tallies_listen();
    news_handlers[NEWS_OPERATION] = end_flight;
}
