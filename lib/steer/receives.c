/* Receives that are held back, and the messages that the order of matching lets them have. */
#include "lib/steer/steer.h"

#include "lib/inspect/describe.h"
#include "lib/p2p/receive.h"

struct list held_receives = LIST_INITIALIZER(held_receives);

static bool patterns_overlap(struct envelope a, struct envelope b)
{
    return a.context == b.context &&
           (a.source == b.source || a.source == MPI_ANY_SOURCE || b.source == MPI_ANY_SOURCE) &&
           (a.tag == b.tag || a.tag == MPI_ANY_TAG || b.tag == MPI_ANY_TAG);
}

/* With no receive, all that are held come before. */
static bool is_behind_held(struct envelope pattern, const struct proxy *receive)
{
    const struct list *end = receive ? &receive->transfer.link : &held_receives;
    for (const struct list *link = held_receives.next; link != end; link = link->next)
        if (patterns_overlap(held_at(link)->transfer.node.key, pattern))
            return true;
    return false;
}

bool steer_is_behind_held(struct envelope pattern)
{
    return is_behind_held(pattern, NULL);
}

bool steer_hold_receive(struct proxy *receive)
{
    struct envelope pattern = receive->transfer.node.key;
    if (pattern.source != MPI_ANY_SOURCE && !steer_is_behind_held(pattern))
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
        struct envelope pattern = receive->transfer.node.key;
        if (pattern.source != MPI_ANY_SOURCE && !is_behind_held(pattern, receive)) {
            list_remove(&receive->transfer.link);
            proxy_receive(receive, NULL);
        }
    }
}

struct arrival *steer_candidate(struct envelope pattern, const struct proxy *receive)
{
    struct arrival *arrival = arrival_peek(pattern);
    return arrival && !is_behind_held(arrival->nodes[0].key, receive) ? arrival : NULL;
}

struct arrival *steer_next_candidate(struct envelope pattern, const struct proxy *receive,
                                     const struct arrival *previous)
{
    if (pattern.source != MPI_ANY_SOURCE)
        return previous ? NULL : steer_candidate(pattern, receive);
    if (!arrival_peek(pattern))
        return NULL;
    /* The program may have freed the communicator. */
    const struct comm *comm = comm_with_context(pattern.context);
    int end = comm ? comm->peer_count : JOB_MAX_LANES;
    struct arrival *arrival = NULL;
    pattern.source = previous ? previous->nodes[0].key.source + 1 : 0;
    for (; !arrival && pattern.source < end; pattern.source++)
        arrival = steer_candidate(pattern, receive);
    return arrival;
}

bool steer_match(struct proxy *receive, const struct arrival *candidate)
{
    struct arrival *taken = arrival_take(candidate->nodes[0].key);
    if (!taken)
        return false;
    list_remove(&receive->transfer.link);
    proxy_receive(receive, taken);
    post_those_no_longer_behind();
    return true;
}

static bool cancel_held(struct transfer *receive)
{
    if (!proxy_of(receive))
        return false;
    list_remove(&receive->link);
    posted_add(receive);
    receive_cancel(receive);
    post_those_no_longer_behind();
    return true;
}

void steer_start_receives(void)
{
    proxies_start();
    OBSERVE(cancelling, cancel_held);
}
