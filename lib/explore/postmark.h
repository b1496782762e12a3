/* What a message depends on, and for a synchronous send what its completion does. It lies in the
 * segment, and the message's note has its offset. */
#pragma once

#include "lib/explore/causes.h"
#include "lib/p2p/queues.h"

struct postmark {
    shm_offset self;
    uint64_t tick;
    _Atomic int32_t holder_count;
    int sender;
    bool wants_receipt;
    _Atomic cause_count completion; /* its number, once the sender has seen it; or else 0 */
    cause_count causes[];           /* and then the receipt */
};

/* The receiver holds it, and so does a sender that wants a receipt. */
struct postmark *postmark_create(bool wants_receipt);

/* These take or give NULL for a message that has none. */
struct postmark *postmark_in(const struct note *note, const struct peer *sender);
struct postmark *postmark_of(const struct arrival *arrival);
void postmark_release(struct postmark *postmark);

static inline const cause_count *postmark_causes(const struct postmark *postmark)
{
    return postmark ? postmark->causes : NULL;
}

/* Whether this rank has heard that the synchronous send is complete, and so that it has matched. */
static inline bool postmark_is_known_to_match(const struct postmark *postmark)
{
    cause_count completion = postmark ? postmark->completion : 0;
    return completion > 0 && own_causes[postmark->sender] >= completion;
}

/* The receiver writes it before it tells the sender of the match. */
static inline cause_count *postmark_receipt(struct postmark *postmark)
{
    return postmark->causes + runtime.size;
}
