/* The origin's side of a queue pair. All windows share one endpoint to each target process. */
#pragma once

#include "lib/process/peer.h"
#include "lib/rma/queue_pair.h"
#include "shm/base/map.h"

struct endpoint {
    struct map_node node; /* by peer */
    struct peer *peer;
    int64_t holders;
    struct mailbox *mailbox;
    uint32_t cell_count;
    struct ring_writer commands; /* the queue pair is made on first use */
    struct handover handover;    /* of commands */
    struct ring_reader replies;
    uint64_t replies_asked, replies_taken;
    bool ends_unanswered; /* no reply is due that would show the last command to be done */
};

/* Rings shrink as the job or `member_count` grows. */
struct endpoint *endpoint_to(struct peer *peer, shm_offset mailbox, int member_count);

/* Complete its operations first. The target must still hold its mailbox. */
void endpoint_release(struct endpoint *endpoint);

/* Sends all that is left of an access, whose target cursor holds addresses of the target's. The
 * operand may be reused on return, but a dense result arrives only with endpoint_complete().
 * `is_mutual` says that the target is likely to be sending too. */
int endpoint_send(struct endpoint *endpoint, struct access *access, shm_offset control,
                  bool is_mutual);

/* How far operations are complete: done with the origin's buffers, or at the target too. */
enum completion { LOCALLY, REMOTELY };

/* In these two, `endpoint` may be NULL. */
static inline bool endpoint_is_busy(const struct endpoint *endpoint, enum completion how_far)
{
    return endpoint && (endpoint->replies_taken != endpoint->replies_asked ||
                        (how_far == REMOTELY && endpoint->ends_unanswered));
}

void endpoint_await(struct endpoint *endpoint, enum completion how_far);

static inline void endpoint_complete(struct endpoint *endpoint, enum completion how_far)
{
    if (endpoint_is_busy(endpoint, how_far))
        endpoint_await(endpoint, how_far);
}
