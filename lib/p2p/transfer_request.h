/* Requests that stand for one transfer on a communicator. */
#pragma once

#include "lib/p2p/send.h"

/* Indexed by whether the request is persistent. */
extern const struct request_class send_classes[2], receive_classes[2];

extern struct spare_transfers {
    struct transfer *first; /* linked through `owner` */
    int count;
} spare_transfers;

static ALWAYS_INLINE struct transfer *
transfer_request_create(const struct request_class *class, struct comm *comm, struct buffer buffer)
{
    struct transfer *transfer = spare_transfers.first;
    if (likely(transfer)) {
        spare_transfers.first = transfer->request.owner;
        spare_transfers.count--;
    } else {
        transfer = allocate(sizeof *transfer);
    }
    request_init(&transfer->request, class, (struct object *)comm);
    dtype_retain(buffer.type);
    return transfer;
}

int transfer_request_destroy(struct request *request);

/* As send_prepare() and receive_prepare(), for the user's messages. */
static inline void send_prepare_on(struct transfer *send, struct comm *comm, int dest, int tag,
                                   struct buffer buffer, bool synchronous)
{
    send_prepare(send, dest == MPI_PROC_NULL ? NULL : comm->peers[dest],
                 envelope_on(comm, CHANNEL_P2P, comm->rank, tag), buffer, synchronous);
}

static inline void receive_prepare_on(struct transfer *receive, struct comm *comm, int source,
                                      int tag, struct buffer buffer)
{
    receive_prepare(receive, envelope_on(comm, CHANNEL_P2P, source, tag), buffer);
}

/* These make requests that are prepared and not started. The rank may be MPI_PROC_NULL, and a
 * receive from it needs no communicator. They are inline because a copy of `buffer` through the
 * stack would wait for all earlier stores, those to a ring included. */
static ALWAYS_INLINE struct transfer *send_request_create(struct comm *comm, int dest, int tag,
                                                          struct buffer buffer, bool synchronous,
                                                          bool persistent)
{
    struct transfer *send = transfer_request_create(&send_classes[persistent], comm, buffer);
    send_prepare_on(send, comm, dest, tag, buffer, synchronous);
    return send;
}

static ALWAYS_INLINE struct transfer *receive_request_create(struct comm *comm, int source, int tag,
                                                             struct buffer buffer, bool persistent)
{
    struct transfer *receive = transfer_request_create(&receive_classes[persistent], comm, buffer);
    if (comm)
        receive_prepare_on(receive, comm, source, tag, buffer);
    else
        receive_prepare(receive, (struct envelope){.source = MPI_PROC_NULL}, buffer);
    return receive;
}

/* As receive_start() and send_start(), but MPI_PROC_NULL completes at once. */
void receive_launch(struct transfer *receive);

static ALWAYS_INLINE void send_launch(struct transfer *send)
{
    if (!send->peer ||
        (!send->synchronous && send_try_short(send->peer, send->node.key, send->buffer)))
        request_complete(&send->request);
    else
        send_start(send);
}
