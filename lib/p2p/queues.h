/* The receives that wait for messages, and the messages that wait for receives.
 *
 * A receive's pattern has one of four shapes, by which wildcards it uses. A message is looked up
 * or filed under each shape that is in use, so matching takes constant time at any depth. */
#pragma once

#include "lib/p2p/transfer.h"

enum { SHAPE_ANY_SOURCE = 1, SHAPE_ANY_TAG = 2, SHAPE_COUNT = 4 };

struct held_piece {
    struct piece piece;
    struct held_piece *next;
};

/* A message that no receive has matched yet. */
struct arrival {
    struct match_node nodes[SHAPE_COUNT]; /* the first holds the envelope */
    struct list link;                     /* in order of arrival */
    struct peer *peer;
    struct offer offer;
    enum packet_kind kind;
    int64_t data_bytes;
    uint64_t shown_order;                    /* of one that was delayed; for lib/network */
    struct held_piece *pieces, **pieces_end; /* still in shared memory */
    char data[];                             /* the rest of the packet */
};

extern struct queues {
    struct list posted, unexpected;         /* oldest first */
    int64_t posted_count, unexpected_count; /* mpips reads this pair as a struct queue_depths */
    int64_t unexpected_bytes;
} queues;

static inline bool pattern_matches(struct envelope pattern, struct envelope message)
{
    return pattern.context == message.context &&
           (pattern.source == message.source || pattern.source == MPI_ANY_SOURCE) &&
           (pattern.tag == message.tag || pattern.tag == MPI_ANY_TAG);
}

static inline struct transfer *posted_at(struct list *link)
{
    return CONTAINER_OF(link, struct transfer, link);
}

static inline void posted_add(struct transfer *receive)
{
    receive->stage = TRANSFER_POSTED;
    receive->is_filed = false;
    list_append(&queues.posted, &receive->link);
    queues.posted_count++;
}

/* The halves of posted_remove() and posted_find() that use the hash tables. */
void posted_unfile(struct transfer *receive);
struct transfer *posted_look_up(struct envelope message);

static inline void posted_remove(struct transfer *receive)
{
    receive->stage = TRANSFER_MATCHED;
    if (receive->is_filed)
        posted_unfile(receive);
    list_remove(&receive->link);
    queues.posted_count--;
}

/* The oldest receive that matches a message, or NULL. Messages mostly arrive in the order of their
 * receives, so receives are filed only when a look at the oldest few has failed. */
static inline struct transfer *posted_find(struct envelope message)
{
    enum { MOST_SCANNED = 4 };
    int scanned = 0;
    LIST_FOR_EACH (link, &queues.posted) {
        if (pattern_matches(posted_at(link)->node.key, message))
            return posted_at(link);
        if (++scanned == MOST_SCANNED)
            return posted_look_up(message);
    }
    return NULL;
}

/* Files a new arrival with room for `data_bytes`. */
struct arrival *unexpected_add(struct peer *peer, struct envelope message, int64_t data_bytes);

void unexpected_remove(struct arrival *arrival);

/* Files one that was removed as the newest. */
void unexpected_restore(struct arrival *arrival);

/* The oldest message that matches a pattern, or NULL. */
struct arrival *unexpected_find(struct envelope pattern);
