#include "lib/shuffle/shuffle.h"

#include "lib/object/lock.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/receive.h"
#include "shm/settings/settings.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PROBES = 8,
    /* How long a choice stays open for more candidates while a rank polls. */
    POLL_NANOSECONDS = 1000 * 1000,
};

struct list held_receives = LIST_INITIALIZER(held_receives);

static bool is_shuffling;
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

/* The call from which this thread hides requests, and its handles as they were passed. */
static THREAD_LOCAL struct {
    const struct call *call;
    MPI_Request *handles;
} hidden;

static uint64_t draw(void)
{
    return mix64(++random_state);
}

static bool patterns_overlap(struct envelope a, struct envelope b)
{
    return a.context == b.context &&
           (a.source == b.source || a.source == MPI_ANY_SOURCE || b.source == MPI_ANY_SOURCE) &&
           (a.tag == b.tag || a.tag == MPI_ANY_TAG || b.tag == MPI_ANY_TAG);
}

static struct proxy *held_at(const struct list *link)
{
    return CONTAINER_OF(link, struct proxy, transfer.link);
}

/* Whether a receive that is held before `end` has first call on a message for this pattern. */
static bool is_behind_held(struct envelope pattern, const struct list *end)
{
    for (const struct list *link = held_receives.next; link != end; link = link->next)
        if (patterns_overlap(held_at(link)->transfer.node.key, pattern))
            return true;
    return false;
}

static bool needs_choice(struct envelope pattern, const struct list *end)
{
    return pattern.source == MPI_ANY_SOURCE || is_behind_held(pattern, end);
}

static bool may_have_favourite(struct envelope pattern)
{
    has_favourite = has_favourite && arrival_peek(favourite);
    if (!has_favourite || !pattern_matches(pattern, favourite))
        return false;
    /* An earlier message of the same sender may match as well, and must not be overtaken. */
    pattern.source = favourite.source;
    return !is_behind_held(arrival_peek(pattern)->nodes[0].key, &held_receives);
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
    if (!needs_choice(receive->transfer.node.key, &held_receives))
        return false;
    receive->transfer.stage = TRANSFER_TAKEN_OVER;
    list_append(&held_receives, &receive->transfer.link);
    return true;
}

static void post_those_no_longer_behind(void)
{
    for (struct list *link = held_receives.next, *next; link != &held_receives; link = next) {
        next = link->next;
        struct proxy *receive = held_at(link);
        if (!needs_choice(receive->transfer.node.key, link)) {
            list_remove(&receive->transfer.link);
            proxy_receive(receive, NULL);
        }
    }
}

static bool cancel_held(struct transfer *receive)
{
    list_remove(&receive->link);
    posted_add(receive);
    receive_cancel(receive);
    post_those_no_longer_behind();
    return true;
}

/* Narrows a pattern to one of the senders that it matches, whatever order they arrived in. */
static struct envelope pick_sender(struct envelope pattern)
{
    struct envelope picked = pattern;
    uint64_t salt = draw();
    uint64_t best = 0;
    LIST_FOR_EACH (link, &queues.unexpected) {
        const struct arrival *arrival = CONTAINER_OF(link, struct arrival, link);
        struct envelope message = arrival->nodes[0].key;
        uint64_t lot = mix64(salt + (uint64_t)message.source);
        if (lot >= best && pattern_matches(pattern, message) && !arrival_is_cancelled(arrival)) {
            best = lot;
            picked.source = message.source;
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

static struct request *active_request(MPI_Request handle)
{
    struct request *request = request_from_handle(handle);
    return request && request->active ? request : NULL;
}

static struct request_counts count_requests(struct request_array requests)
{
    struct request_counts counts = {0};
    for (int i = 0; i < requests.count; i++) {
        const struct request *request = active_request(requests.handles[i]);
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

static bool has_choice(void)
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
        struct arrival *arrival = arrival_take(pick_sender(receive->transfer.node.key));
        if (!arrival)
            return;
        has_favourite = false;
        list_remove(&receive->transfer.link);
        proxy_receive(receive, arrival);
        post_those_no_longer_behind();
    } else if (probe) {
        const struct arrival *arrival = arrival_peek(pick_sender(*probe));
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
    if (!needs_choice(*pattern, &held_receives))
        return false;
    for (int i = 0; i < probe_count; i++)
        if (envelope_equals(probes[i], *pattern))
            return true;
    probe_count %= MAX_PROBES;
    probes[probe_count++] = *pattern;
    return true;
}

void shuffle_publish_choice(void)
{
    if (is_shuffling)
        own_diagnosis()->choice = has_choice() ? job_diagnosis()->choice_round + 1 : 0;
}

void shuffle_end_round_if_last(void)
{
    /* The last to stop may be a rank that does not shuffle. */
    if (!job_diagnosis()->shuffling)
        return;
    uint32_t round = job_diagnosis()->choice_round;
    uint64_t still = diagnosis_stillness(own_view());
    if (still && still == diagnosis_stillness(own_view()))
        diagnosis_end_choice_round(own_view(), round);
}

void shuffle_choose_if_due(void)
{
    uint32_t choice = is_shuffling ? atomic_exchange(&own_diagnosis()->choice, 0) : 0;
    if (!choice || choice == job_diagnosis()->choice_round + 1)
        return;
    choose();
}

/* Shows the call null handles in place of the requests that it must not return. */
static void hide_requests(const struct call *call, bool shows_all_complete)
{
    struct request_array requests = call_requests(call);
    int complete_count = count_requests(requests).complete;
    if (complete_count == 0 || hidden.call)
        return;
    size_t bytes = (size_t)requests.count * sizeof *requests.handles;
    hidden.call = call;
    hidden.handles = memcpy(allocate(bytes), requests.handles, bytes);
    int place = (int)(draw() % (uint64_t)complete_count);
    for (int i = 0; i < requests.count; i++) {
        const struct request *request = active_request(requests.handles[i]);
        if (request && (!request->complete || (place-- != 0 && !shows_all_complete)))
            requests.handles[i] = MPI_REQUEST_NULL;
    }
}

static void show_requests(void)
{
    struct request_array requests = call_requests(hidden.call);
    for (int i = 0; i < requests.count; i++)
        if (request_from_handle(hidden.handles[i]))
            requests.handles[i] = hidden.handles[i];
    free(hidden.handles);
    hidden.call = NULL;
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
    bool is_due = is_own || diagnosis_has_choices(own_view());
    if (was_due && is_due) {
        job_diagnosis()->chose_by_clock = true;
        diagnosis_end_choice_round(own_view(), job_diagnosis()->choice_round);
        choose();
    }
    was_due = is_due && !was_due;
}

static void leave(struct call *call, int *outcome)
{
    (void)outcome;
    if (hidden.call == call)
        show_requests();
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
    if (seed < 0)
        return;
    is_shuffling = true;
    random_state = mix64(mix64((uint64_t)seed) + (uint64_t)runtime.rank);
    job_diagnosis()->shuffling = true;
    proxies_start();
    OBSERVE(call_starting, enter);
    OBSERVE(call_ending, leave);
    OBSERVE(proxy_receiving, hold_receive);
    OBSERVE(cancelling, cancel_held);
    OBSERVE(probe_starting, hold_probe);
    OBSERVE(epoch_synchronizing, skip_wait_for_posts);
    OBSERVE(constructor_synchronizing, skip_wait_for_members);
    /* A round ends only when all sleep, so they go to sleep at once. */
    wait_sleep_at_once();
}
