/* A transfer is one send or one receive. Everything that communicates is built from these.
 *
 * Initialise its request, prepare it, and start it; a complete transfer can be started again
 * once its request is reset. The caller keeps the buffer's type and the peer alive. */
#pragma once

#include "dtype/cursor.h"
#include "lib/comm/comm.h"
#include "lib/object/observer.h"
#include "lib/p2p/match.h"
#include "lib/p2p/packet.h"
#include "lib/p2p/peer.h"
#include "lib/p2p/request.h"

enum transfer_stage {
    TRANSFER_OFFERED,
    TRANSFER_POSTED,
    TRANSFER_MATCHED,
    TRANSFER_COPYING,   /* matched, and in a queue of those that have bytes to claim */
    TRANSFER_TAKEN_OVER /* by a listener of lib/object/observer.h */
};

struct portion {
    int64_t start, bytes;
};

/* One side's part in a rendezvous. */
struct share {
    struct remote_buffer remote; /* the other side's buffer */
    bool is_direct, is_from_back, has_met;
    int64_t claimed, read_bytes;
    int64_t nanoseconds; /* spent copying */
};

struct transfer {
    struct request request;
    struct match_node node; /* its key is the envelope to send, or the pattern to receive */
    struct list link;       /* in the queue of its stage */
    enum transfer_stage stage;
    bool synchronous, is_blocking;
    bool is_filed;   /* a posted receive is in a hash table too */
    uint64_t serial; /* of a receive's filing, or of the rendezvous */
    struct peer *peer;
    struct buffer buffer;
    struct cursor cursor;
    int64_t bytes; /* of the message, which may not fit a receive's buffer */
    int64_t moved;
    struct envelope matched; /* of the message that a receive got */
    const struct note *note; /* to send along, or NULL. Such a send is not announced. */
    transfer_token partner;  /* once matched */
    struct rendezvous *rendezvous;
    struct share share;
};

static inline struct envelope envelope_on(const struct comm *comm, enum channel channel, int source,
                                          int tag)
{
    return (struct envelope){comm->context + channel, source, tag};
}

static inline void send_prepare(struct transfer *send, struct peer *peer, struct envelope envelope,
                                struct buffer buffer, bool synchronous)
{
    send->node.key = envelope;
    send->peer = peer;
    send->buffer = buffer;
    send->synchronous = synchronous;
    send->is_blocking = false;
    send->note = NULL;
}

static inline void receive_prepare(struct transfer *receive, struct envelope pattern,
                                   struct buffer buffer)
{
    receive->node.key = pattern;
    receive->buffer = buffer;
}

static inline transfer_token token_of(const struct transfer *transfer)
{
    return (uintptr_t)transfer;
}

static inline struct transfer *transfer_of(transfer_token token)
{
    return (struct transfer *)(uintptr_t)token;
}
