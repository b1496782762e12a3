/* Requests that stand for one transfer on a communicator. */
#pragma once

#include "lib/p2p/transfer.h"

/* These make requests that are prepared and not started. The rank may be MPI_PROC_NULL, and a
 * receive from it needs no communicator. */
struct transfer *send_request_create(struct comm *comm, int dest, int tag, struct buffer buffer,
                                     bool synchronous, bool persistent);
struct transfer *receive_request_create(struct comm *comm, int source, int tag,
                                        struct buffer buffer, bool persistent);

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
    receive_prepare(receive, envelope_on(comm, CHANNEL_P2P, source, tag), buffer, NULL);
}

/* As send_start() and receive_start(), but MPI_PROC_NULL completes at once. */
void send_launch(struct transfer *send);
void receive_launch(struct transfer *receive);
