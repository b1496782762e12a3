/* The origin's side of conduit.h. All windows share one courier to each target process. */
#pragma once

#include "lib/p2p/peer.h"
#include "lib/rma/conduit.h"

struct courier {
    struct peer *peer;
    int64_t holders;
    struct mailbox *mailbox;
    uint32_t cell_count;
    struct ring_writer orders; /* the conduit is made on first use */
    struct handover handover;  /* of orders */
    struct ring_reader replies;
    uint64_t replies_asked, replies_taken;
    bool has_loose_orders; /* no reply is due that would show the last order to be done */
};

/* Rings shrink as `member_count` grows. */
struct courier *courier_to(struct peer *peer, shm_offset mailbox, int member_count);

/* Complete its operations first. The target must still hold its mailbox. */
void courier_release(struct courier *courier);

/* Sends all that is left of an access, whose target cursor holds addresses of the target's. The
 * operand may be reused on return, but a dense result arrives only with courier_collect(). */
int courier_send(struct courier *courier, struct access *access, shm_offset control);

void courier_await_replies(struct courier *courier);
void courier_await_everything(struct courier *courier);

/* In the rest, `courier` may be NULL. */

static inline bool courier_is_busy(const struct courier *courier)
{
    return courier &&
           (courier->has_loose_orders || courier->replies_taken != courier->replies_asked);
}

/* Wakes a target that has work and sleeps inside MPI. */
static inline void courier_nudge(const struct courier *courier)
{
    if (courier_is_busy(courier))
        doorbell_ring(&courier->peer->process->bell);
}

/* Waits for the results of the operations so far. */
static inline void courier_collect(struct courier *courier)
{
    if (courier && courier->replies_taken != courier->replies_asked)
        courier_await_replies(courier);
}

/* Waits until the target has carried them out, too. */
static inline void courier_complete(struct courier *courier)
{
    if (courier_is_busy(courier))
        courier_await_everything(courier);
}
