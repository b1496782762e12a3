#include "lib/shuffle/shuffle.h"

#include "lib/object/lock.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/receive.h"
#include "lib/steer/steer.h"
#include "shm/settings/settings.h"

#include <stdlib.h>

enum {
    MAX_PROBES = 8,
    /* How long a choice stays open for more candidates while a rank polls. */
    POLL_NANOSECONDS = 1000 * 1000,
};

static uint64_t random_state;

/* The patterns of probes that wait for a choice. */
static struct envelope probes[MAX_PROBES];
static int probe_count;

/* What a probe was given. Later probes and the receive must find the same message. */
static struct envelope favourite;
static bool has_favourite;

/* A thread in MPI_Waitany or MPI_Waitsome. */
struct waiting {
    struct list link;
    struct request_array requests;
    bool may_choose;
};

static struct list waitings = LIST_INITIALIZER(waitings);

static uint64_t draw(void)
{
    return mix64(++random_state);
}

static bool may_have_favourite(struct envelope pattern)
{
    has_favourite = has_favourite && arrival_peek(favourite);
    if (!has_favourite || !pattern_matches(pattern, favourite))
        return false;
    /* An earlier message of the same sender may match as well, and must not be overtaken. */
    pattern.source = favourite.source;
    return steer_candidate(pattern, NULL) != NULL;
}

static bool hold_receive(struct proxy *receive)
{
    struct envelope pattern = receive->transfer.node.key;
    if (may_have_favourite(pattern)) {
        has_favourite = false;
        pattern.source = favourite.source;
        struct arrival *arrival = arrival_take(pattern);
        if (arrival) {
            proxy_receive(receive, arrival);
            return true;
        }
    }
    return steer_hold_receive(receive);
}

/* One of the candidates, whatever order they arrived in. */
static const struct arrival *pick(struct envelope pattern, const struct proxy *receive)
{
    const struct arrival *picked = NULL;
    uint64_t salt = draw();
    uint64_t best = 0;
    for (const struct arrival *next = NULL;
         (next = steer_next_candidate(pattern, receive, next));) {
        uint64_t lot = mix64(salt + (uint64_t)next->nodes[0].key.source);
        if (lot >= best) {
            best = lot;
            picked = next;
        }
    }
    return picked;
}

/* No receive before it has a candidate, so none has a better claim to its messages. */
static struct proxy *first_receive_with_candidate(void)
{
    LIST_FOR_EACH (link, &held_receives)
        if (arrival_peek(held_at(link)->transfer.node.key))
            return held_at(link);
    return NULL;
}

static const struct envelope *first_probe_with_candidate(void)
{
    for (int i = 0; i < probe_count; i++)
        if (arrival_peek(probes[i]))
            return &probes[i];
    return NULL;
}

struct request_counts {
    int complete, pending;
};

static struct request_counts count_requests(struct request_array requests)
{
    struct request_counts counts = {0};
    for (int i = 0; i < requests.count; i++) {
        const struct request *request = steer_active_request(requests.handles[i]);
        counts.complete += request && request->complete;
        counts.pending += request && !request->complete;
    }
    return counts;
}

static struct waiting *first_waiting_with_candidate(void)
{
    LIST_FOR_EACH (link, &waitings) {
        struct waiting *waiting = CONTAINER_OF(link, struct waiting, link);
        if (!waiting->may_choose && count_requests(waiting->requests).complete > 0)
            return waiting;
    }
    return NULL;
}

/* All bids are equal, so each rank with a choice makes one in every round. */
static uint64_t has_choice(void)
{
    return first_receive_with_candidate() || first_probe_with_candidate() ||
           first_waiting_with_candidate();
}

static void choose(void)
{
    struct proxy *receive = first_receive_with_candidate();
    const struct envelope *probe = first_probe_with_candidate();
    struct waiting *waiting = first_waiting_with_candidate();
    if (receive) {
        const struct arrival *arrival = pick(receive->transfer.node.key, receive);
        if (arrival && steer_match(receive, arrival))
            has_favourite = false;
    } else if (probe) {
        const struct arrival *arrival = pick(*probe, NULL);
        has_favourite = arrival != NULL;
        favourite = arrival ? arrival->nodes[0].key : favourite;
        probe_count = 0;
    } else if (waiting) {
        waiting->may_choose = true;
    }
    if (calls_are(CALLS_THREADED))
        job_diagnosis()->chose_by_clock = true;
}

static bool hold_probe(struct envelope *pattern, bool takes)
{
    if (may_have_favourite(*pattern)) {
        has_favourite = !takes;
        pattern->source = favourite.source;
        return false;
    }
    if (pattern->source != MPI_ANY_SOURCE && !steer_is_behind_held(*pattern))
        return false;
    for (int i = 0; i < probe_count; i++)
        if (envelope_equals(probes[i], *pattern))
            return true;
    probe_count %= MAX_PROBES;
    probes[probe_count++] = *pattern;
    return true;
}

/* Lets the call see one of its complete requests, or all of them. */
static void hide_requests(const struct call *call, bool shows_all_complete)
{
    struct request_array requests = call_requests(call);
    int complete_count = count_requests(requests).complete;
    if (complete_count == 0)
        return;
    bool *is_shown = allocate((size_t)requests.count * sizeof *is_shown);
    int place = (int)(draw() % (uint64_t)complete_count);
    for (int i = 0; i < requests.count; i++) {
        const struct request *request = steer_active_request(requests.handles[i]);
        is_shown[i] = request && request->complete && (place-- == 0 || shows_all_complete);
    }
    steer_show_requests(call, is_shown);
    free(is_shown);
}

static bool may_return(void *subject)
{
    const struct waiting *waiting = subject;
    return waiting->may_choose || count_requests(waiting->requests).pending == 0;
}

static void enter(struct call *call, int *outcome)
{
    (void)outcome;
    if (calls_are(CALLS_NOT_READY))
        return;
    if (call_is(call, "Waitany Waitsome")) {
        struct waiting waiting = {.requests = call_requests(call)};
        list_append(&waitings, &waiting.link);
        progress_until(may_return, &waiting, (struct wait_options){0});
        list_remove(&waiting.link);
        hide_requests(call, call_is(call, "Waitsome"));
    } else if (call_is(call, "Testany Testsome")) {
        struct request_counts counts = count_requests(call_requests(call));
        if (counts.pending > 0 && counts.complete + counts.pending > 1)
            job_diagnosis()->chose_by_clock = true;
        if (call_is(call, "Testany"))
            hide_requests(call, false);
    }
}

/* A rank that polls never sleeps, so only the clock can say that it is waiting. */
static void choose_by_clock(void)
{
    static int64_t next_tick;
    static bool was_due;
    if (clock_nanoseconds() < next_tick)
        return;
    next_tick = clock_nanoseconds() + POLL_NANOSECONDS;
    bool is_own = has_choice();
    bool is_due = is_own || diagnosis_lowest_bid(own_view());
    if (was_due && is_due) {
        job_diagnosis()->chose_by_clock = true;
        diagnosis_end_round(own_view());
        choose();
    }
    was_due = is_due && !was_due;
}

static void leave(struct call *call, int *outcome)
{
    (void)outcome;
    if (!calls_are(CALLS_NOT_READY) && call_is(call, POLLING_CALLS " Win_unlock* Win_flush*"))
        choose_by_clock();
}

static bool skip_wait_for_posts(void)
{
    return true;
}

/* Another job may have another seed. */
static bool skip_wait_for_members(const struct comm *parent, uint64_t turn)
{
    uint64_t seed = (uint64_t)setting_number(SETTING_SHUFFLE);
    return !comm_spans_jobs(parent) && mix64(mix64(seed) + turn) % 2;
}

void shuffle_start(void)
{
    int64_t seed = setting_number(SETTING_SHUFFLE);
    if (seed < 0 || steer_has_policy())
        return;
    random_state = mix64(mix64((uint64_t)seed) + (uint64_t)runtime.rank);
    job_diagnosis()->shuffling = true;
    static const struct steering policy = {has_choice, choose};
    steer_start(&policy);
    OBSERVE(call_starting, enter);
    OBSERVE(call_ending, leave);
    OBSERVE(proxy_receiving, hold_receive);
    OBSERVE(probe_starting, hold_probe);
    OBSERVE(epoch_synchronizing, skip_wait_for_posts);
    OBSERVE(constructor_synchronizing, skip_wait_for_members);
}
