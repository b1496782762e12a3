#include "lib/p2p/queues.h"

#include "shm/os/memory.h"

/* A peer with less than this in the backlog is not to blame for it. */
enum { CONGESTING_BYTES = 256 * KIB };

/* When a queue that reached this many bytes has drained, its memory goes back to the system. */
enum { SWOLLEN_BYTES = 8 * MIB };

struct queues queues = {
    .posted = LIST_INITIALIZER(queues.posted),
    .unexpected = LIST_INITIALIZER(queues.unexpected),
};

static struct match_table posted_tables[SHAPE_COUNT], unexpected_tables[SHAPE_COUNT];
static int64_t posted_wildcard_count;
static uint64_t posted_serial;
static bool has_swollen;

/* Arrivals are filed under a wildcard shape only once a pattern of that shape has asked. */
static bool shape_is_filed[SHAPE_COUNT] = {true};

static int shape_of(struct envelope pattern)
{
    return (pattern.source == MPI_ANY_SOURCE ? SHAPE_ANY_SOURCE : 0) |
           (pattern.tag == MPI_ANY_TAG ? SHAPE_ANY_TAG : 0);
}

static struct envelope with_shape(struct envelope message, int shape)
{
    if (shape & SHAPE_ANY_SOURCE)
        message.source = MPI_ANY_SOURCE;
    if (shape & SHAPE_ANY_TAG)
        message.tag = MPI_ANY_TAG;
    return message;
}

static void file_receive(struct transfer *receive)
{
    int shape = shape_of(receive->node.key);
    receive->serial = posted_serial++;
    receive->is_filed = true;
    match_insert(&posted_tables[shape], &receive->node);
    posted_wildcard_count += shape != 0;
}

void posted_unfile(struct transfer *receive)
{
    int shape = shape_of(receive->node.key);
    match_remove(&posted_tables[shape], &receive->node);
    posted_wildcard_count -= shape != 0;
}

/* Those that are filed already come first in the list. */
static void file_new_receives(void)
{
    struct list *link = queues.posted.previous;
    while (link != &queues.posted && !posted_at(link)->is_filed)
        link = link->previous;
    for (link = link->next; link != &queues.posted; link = link->next)
        file_receive(posted_at(link));
}

static struct transfer *oldest_posted(struct envelope message, int shape)
{
    struct match_node *node = match_oldest(&posted_tables[shape], with_shape(message, shape));
    return node ? CONTAINER_OF(node, struct transfer, node) : NULL;
}

struct transfer *posted_look_up(struct envelope message)
{
    file_new_receives();
    struct transfer *oldest = oldest_posted(message, 0);
    for (int shape = 1; posted_wildcard_count > 0 && shape < SHAPE_COUNT; shape++) {
        struct transfer *other = oldest_posted(message, shape);
        if (other && (!oldest || other->serial < oldest->serial))
            oldest = other;
    }
    return oldest;
}

static void file_arrival(struct arrival *arrival, int shape)
{
    arrival->nodes[shape].key = with_shape(arrival->nodes[0].key, shape);
    match_insert(&unexpected_tables[shape], &arrival->nodes[shape]);
}

/* Past the backlog limit, senders are told to wait. */
static void charge(struct arrival *arrival, int64_t bytes)
{
    struct peer *peer = arrival->peer;
    peer->unexpected_bytes += bytes;
    queues.unexpected_bytes += bytes;

    bool congested = queues.unexpected_bytes > transport.backlog_limit &&
                     peer->unexpected_bytes > CONGESTING_BYTES;
    if (unlikely(congested != ((peer->notes & NOTE_CONGESTED) != 0)))
        peer_note(peer, NOTE_CONGESTED, congested);
}

static ALWAYS_INLINE void enqueue(struct arrival *arrival, int64_t data_bytes)
{
    for (int shape = 0; shape < SHAPE_COUNT; shape++)
        if (shape_is_filed[shape])
            file_arrival(arrival, shape);
    list_append(&queues.unexpected, &arrival->link);
    queues.unexpected_count++;
    charge(arrival, (int64_t)sizeof *arrival + data_bytes);
    has_swollen |= queues.unexpected_bytes > SWOLLEN_BYTES;
}

struct arrival *unexpected_add(struct peer *peer, struct envelope message, int64_t data_bytes)
{
    struct arrival *arrival = allocate(sizeof *arrival + (size_t)data_bytes);
    arrival->nodes[0].key = message;
    arrival->peer = peer_retain(peer);
    arrival->data_bytes = data_bytes;
    arrival->pieces = NULL;
    arrival->pieces_end = &arrival->pieces;
    enqueue(arrival, data_bytes);
    return arrival;
}

void unexpected_restore(struct arrival *arrival)
{
    enqueue(arrival, arrival->data_bytes);
}

void unexpected_remove(struct arrival *arrival)
{
    for (int shape = 0; shape < SHAPE_COUNT; shape++)
        if (shape_is_filed[shape])
            match_remove(&unexpected_tables[shape], &arrival->nodes[shape]);
    list_remove(&arrival->link);
    queues.unexpected_count--;
    charge(arrival, -(int64_t)sizeof *arrival - arrival->data_bytes);
    /* free() returns only what lies above the last live block. */
    if (unlikely(has_swollen) && queues.unexpected_bytes < CONGESTING_BYTES) {
        has_swollen = false;
        memory_trim_malloc();
    }
}

struct arrival *unexpected_find(struct envelope pattern)
{
    int shape = shape_of(pattern);
    if (unlikely(!shape_is_filed[shape])) {
        shape_is_filed[shape] = true;
        LIST_FOR_EACH (link, &queues.unexpected)
            file_arrival(CONTAINER_OF(link, struct arrival, link), shape);
    }
    struct match_node *node = match_oldest(&unexpected_tables[shape], pattern);
    return node ? CONTAINER_OF(node - shape, struct arrival, nodes) : NULL;
}
