/* Standard and synchronous sends. A ready send is a standard one. */
#include "impl/p2p.h"

#include "lib/datatype/datatype.h"
#include "lib/p2p/blocking.h"
#include "lib/p2p/send.h"
#include "lib/p2p/transfer_request.h"

static ALWAYS_INLINE int send_now(struct buffer buffer, int dest, int tag, struct comm *comm,
                                  bool synchronous)
{
    if (unlikely(dest == MPI_PROC_NULL))
        return MPI_SUCCESS;
    struct peer *peer = comm->peers[dest];
    struct envelope envelope = envelope_on(comm, CHANNEL_P2P, comm->rank, tag);
    if (!synchronous && send_try_short(peer, envelope, buffer))
        return MPI_SUCCESS;
    /* Another thread may free the datatype while this one waits. */
    dtype_retain(buffer.type);
    send_blocking(peer, envelope, buffer, synchronous);
    dtype_release(buffer.type);
    return MPI_SUCCESS;
}

int impl_send(const void *buf, int64_t count, struct datatype *datatype, int dest, int tag,
              struct comm *comm)
{
    return send_now(buffer_of(buf, count, datatype), dest, tag, comm, false);
}

int impl_ssend(const void *buf, int64_t count, struct datatype *datatype, int dest, int tag,
               struct comm *comm)
{
    return send_now(buffer_of(buf, count, datatype), dest, tag, comm, true);
}

int impl_isend(const void *buf, int64_t count, struct datatype *datatype, int dest, int tag,
               struct comm *comm, struct request **request)
{
    struct buffer buffer = buffer_of(buf, count, datatype);
    struct transfer *send = send_request_create(comm, dest, tag, buffer, false, false);
    *request = &send->request;
    send_launch(send);
    return MPI_SUCCESS;
}

int impl_issend(const void *buf, int64_t count, struct datatype *datatype, int dest, int tag,
                struct comm *comm, struct request **request)
{
    struct buffer buffer = buffer_of(buf, count, datatype);
    struct transfer *send = send_request_create(comm, dest, tag, buffer, true, false);
    *request = &send->request;
    send_launch(send);
    return MPI_SUCCESS;
}

int impl_send_init(const void *buf, int64_t count, struct datatype *datatype, int dest, int tag,
                   struct comm *comm, struct request **request)
{
    struct buffer buffer = buffer_of(buf, count, datatype);
    *request = &send_request_create(comm, dest, tag, buffer, false, true)->request;
    return MPI_SUCCESS;
}

int impl_ssend_init(const void *buf, int64_t count, struct datatype *datatype, int dest, int tag,
                    struct comm *comm, struct request **request)
{
    struct buffer buffer = buffer_of(buf, count, datatype);
    *request = &send_request_create(comm, dest, tag, buffer, true, true)->request;
    return MPI_SUCCESS;
}
