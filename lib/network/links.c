#include "lib/network/links.h"

#include "lib/network/cluster.h"

/* Long messages go in chunks, between which others get their turn on the link. */
enum { CHUNK_BYTES = 64 * KIB };

static int64_t duration_of(const struct event *event)
{
    double nanoseconds =
        (double)event->bytes * 1e9 / cluster_wire(event->from, event->to)->bandwidth;
    int64_t whole = (int64_t)nanoseconds;
    return whole + ((double)whole < nanoseconds);
}

/* Returns when the event begins to use something that is busy until `*free_at`. */
static int64_t book(int64_t *free_at, const struct event *event)
{
    int64_t start = max64(event->time, *free_at);
    *free_at = start + duration_of(event);
    return start;
}

static struct node_link *link_of(int rank)
{
    return &cluster->links[runtime.job->node_of_rank[rank]];
}

static void arrive(struct event event, int64_t time)
{
    event.stage = EVENT_ARRIVING;
    event.time = time;
    if (event.news == NEWS_PUT) {
        event.time += cluster_wire(event.from, event.to)->latency;
        event.to = event.from;
        event.news = NEWS_OPERATION;
    }
    if (event.news != NEWS_NONE)
        calendar_add(&event);
}

static void enter_node(struct event event)
{
    int64_t *incoming = &link_of(event.to)->incoming;
    book(incoming, &event);
    arrive(event, *incoming);
}

/* The first byte enters one node as it leaves the other. Returns when the last one has left. */
static int64_t leave_node(struct event event)
{
    int64_t *outgoing = &link_of(event.from)->outgoing;
    int64_t start = book(outgoing, &event);
    if (start == event.time) {
        enter_node(event);
    } else {
        event.time = start;
        event.stage = EVENT_ENTERING;
        calendar_add(&event);
    }
    return *outgoing;
}

static void stream_chunk(int rank, int64_t time)
{
    struct event_queue *queue = &cluster->ranks[rank].long_messages;
    struct event *message = queue_first(queue);
    struct event chunk = *message;
    chunk.time = time;
    chunk.bytes = min64(message->bytes, CHUNK_BYTES);
    message->bytes -= chunk.bytes;
    if (message->bytes > 0)
        chunk.news = NEWS_NONE;
    else
        queue_drop_first(queue);
    int64_t end = leave_node(chunk);
    message = queue_first(queue);
    if (message)
        calendar_add(&(struct event){
            .time = end, .order = message->order, .from = chunk.from, .stage = EVENT_STREAMING});
}

/* A rank's long messages leave one after another. Envelopes must not overtake each other. */
static void set_out(struct event event)
{
    struct cluster_rank *sender = &cluster->ranks[event.from];
    if (cluster_share_node(event.from, event.to)) {
        book(&sender->copies_until, &event);
        arrive(event, sender->copies_until);
    } else if (event.news == NEWS_ENVELOPE || event.bytes <= CHUNK_BYTES) {
        leave_node(event);
    } else {
        bool is_first = !queue_first(&sender->long_messages);
        queue_append(&sender->long_messages, &event);
        if (is_first)
            stream_chunk(event.from, event.time);
    }
}

void links_carry(struct event event)
{
    if (event.stage == EVENT_LEAVING)
        set_out(event);
    else if (event.stage == EVENT_STREAMING)
        stream_chunk(event.from, event.time);
    else
        enter_node(event);
}
