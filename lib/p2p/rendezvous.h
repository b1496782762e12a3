/* A rendezvous is the shared state of a send that waits for its receive.
 *
 * The receiver's match and the sender's cancel race to clear its serial number, so either side
 * learns the outcome with no help from the other. Then both claim bytes to move, from opposite ends
 * of the message, until they meet. Serial numbers never repeat, and claims count up from them, so a
 * rendezvous can be reused while a receiver still refers to it. */
#pragma once

#include "lib/p2p/transfer.h"

struct rendezvous {
    alignas(CACHE_LINE) _Atomic uint64_t serial;
    _Atomic uint64_t claims; /* the serial number, plus the bytes that either side has claimed */
    transfer_token send;
    struct remote_buffer source;
    bool is_direct; /* the sender will push no pieces unless it is asked to */
    shm_offset self, next_free;
};

/* Sets the send's `rendezvous` and `serial`. */
void rendezvous_create(struct transfer *send, struct remote_buffer source);
void rendezvous_free(struct rendezvous *rendezvous);

static inline struct rendezvous *rendezvous_of(const struct peer *sender, const struct offer *offer)
{
    return segment_at(sender->segment, offer->rendezvous);
}

/* True for the first of the two sides to ask. It publishes nothing: packets order the rest. */
static inline bool rendezvous_win(struct rendezvous *rendezvous, uint64_t serial)
{
    return atomic_compare_exchange_strong(&rendezvous->serial, &serial, 0);
}

/* This side's next bytes, about `most` of them, or none if the two sides have met. */
struct portion rendezvous_claim(struct transfer *transfer, int64_t most);

/* Only the sender gives bytes back, because it must then move them. They are either side's last. */
static inline void rendezvous_give_back(struct transfer *send, int64_t bytes)
{
    send->share.has_met = false;
    atomic_fetch_sub(&send->rendezvous->claims, round_up(bytes, LINE_PAIR));
}
