/* The receives that wait for messages, and the messages that wait for receives.
 *
 * A receive's pattern has one of four shapes, by which wildcards it uses. A message is looked up
 * or filed under each shape that is in use, so matching takes constant time at any depth. */
#pragma once

#include "lib/p2p/transfer.h"

enum { SHAPE_ANY_SOURCE = 1, SHAPE_ANY_TAG = 2, SHAPE_COUNT = 4 };

/* With ARRIVAL_NOTED, `data` ends with a note. */
enum arrival_form { ARRIVAL_IN_PIECES = 0, ARRIVAL_SHORT = 1, ARRIVAL_NOTED = 2 };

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
    enum arrival_form form;
    int64_t footprint;
    struct held_piece *pieces, **pieces_end; /* still in the sender's pool */
    char data[];                             /* of a short message */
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

void posted_add(struct transfer *receive);
void posted_remove(struct transfer *receive);

/* The oldest receive that matches a message, or NULL. */
struct transfer *posted_find(struct envelope message);

/* Files a new arrival with room for `short_bytes` of data. */
struct arrival *unexpected_add(struct peer *peer, struct envelope message, int64_t short_bytes);

/* Counts more bytes against the backlog, past which senders are told to wait. */
void unexpected_charge(struct arrival *arrival, int64_t bytes);

void unexpected_remove(struct arrival *arrival);

/* The oldest message that matches a pattern, or NULL. */
struct arrival *unexpected_find(struct envelope pattern);
