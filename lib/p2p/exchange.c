/* MPI_Sendrecv in all its forms. */
#include "impl/p2p.h"

#include "lib/datatype/datatype.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/receive.h"
#include "lib/p2p/send.h"
#include "lib/p2p/transfer_request.h"

#include <inttypes.h>
#include <stdlib.h>

struct exchange {
    struct request request;
    struct transfer send, receive;
    int unfinished;
    void *packed; /* what a replacing exchange sends, or NULL */
};

static void part_done(struct request *part)
{
    struct exchange *exchange = part->owner;
    if (--exchange->unfinished == 0)
        request_complete(&exchange->request);
}

struct side {
    struct buffer buffer;
    int rank, tag;
};

/* The receive goes first, so that the send knows of the exchange, unless its message may be there
 * to copy, which would keep the peer waiting. */
static ALWAYS_INLINE void start_exchange(struct exchange *exchange, struct comm *comm,
                                         struct side out, struct side in)
{
    send_prepare_on(&exchange->send, comm, out.rank, out.tag, out.buffer, false);
    receive_prepare_on(&exchange->receive, comm, in.rank, in.tag, in.buffer);
    dtype_retain(out.buffer.type);
    dtype_retain(in.buffer.type);
    request_init_internal(&exchange->send.request, part_done, exchange);
    request_init_internal(&exchange->receive.request, part_done, exchange);
    exchange->unfinished = 2;
    bool sends_first = queues.unexpected_count > 0;
    if (sends_first)
        send_launch(&exchange->send);
    receive_launch(&exchange->receive);
    if (!sends_first)
        send_launch(&exchange->send);
}

static void end_exchange(struct exchange *exchange)
{
    dtype_release(exchange->send.buffer.type);
    dtype_release(exchange->receive.buffer.type);
    free(exchange->packed);
}

static int cancel_exchange(struct request *request)
{
    struct exchange *exchange = (struct exchange *)request;
    send_cancel(&exchange->send);
    receive_cancel(&exchange->receive);
    return MPI_SUCCESS;
}

static int report_exchange(struct request *request, MPI_Status *status)
{
    return receive_report(&((struct exchange *)request)->receive, status);
}

static int destroy_exchange(struct request *request)
{
    end_exchange((struct exchange *)request);
    free(request);
    return MPI_SUCCESS;
}

int impl_sendrecv(const void *sendbuf, int64_t sendcount, struct datatype *sendtype, int dest,
                  int sendtag, void *recvbuf, int64_t recvcount, struct datatype *recvtype,
                  int source, int recvtag, struct comm *comm, MPI_Status *status)
{
    struct exchange exchange;
    exchange.packed = NULL;
    request_init_internal(&exchange.request, NULL, NULL);
    start_exchange(&exchange, comm,
                   (struct side){buffer_of(sendbuf, sendcount, sendtype), dest, sendtag},
                   (struct side){buffer_of(recvbuf, recvcount, recvtype), source, recvtag});
    request_wait(&exchange.request);
    int error = receive_report(&exchange.receive, status);
    end_exchange(&exchange);
    return error;
}

static struct request *create_exchange(struct comm *comm, struct side out, struct side in,
                                       void *packed)
{
    static const struct request_class class = {
        .cancel = cancel_exchange, .report = report_exchange, .destroy = destroy_exchange};
    struct exchange *exchange = allocate(sizeof *exchange);
    request_init(&exchange->request, &class, &comm->object);
    exchange->packed = packed;
    start_exchange(exchange, comm, out, in);
    return &exchange->request;
}

int impl_isendrecv(const void *sendbuf, int64_t sendcount, struct datatype *sendtype, int dest,
                   int sendtag, void *recvbuf, int64_t recvcount, struct datatype *recvtype,
                   int source, int recvtag, struct comm *comm, struct request **request)
{
    struct side out = {buffer_of(sendbuf, sendcount, sendtype), dest, sendtag};
    struct side in = {buffer_of(recvbuf, recvcount, recvtype), source, recvtag};
    *request = create_exchange(comm, out, in, NULL);
    return MPI_SUCCESS;
}

int impl_isendrecv_replace(void *buf, int64_t count, struct datatype *datatype, int dest,
                           int sendtag, int source, int recvtag, struct comm *comm,
                           struct request **request)
{
    struct buffer buffer = buffer_of(buf, count, datatype);
    int64_t bytes = buffer_bytes(buffer);
    void *packed = malloc((size_t)bytes + 1);
    if (!packed)
        return fail(MPI_ERR_NO_MEM, "no memory for a copy of the %" PRId64 " bytes to send", bytes);
    buffer_pack(packed, buffer);
    struct side out = {buffer_of_bytes(packed, bytes), dest, sendtag};
    *request = create_exchange(comm, out, (struct side){buffer, source, recvtag}, packed);
    return MPI_SUCCESS;
}

int impl_sendrecv_replace(void *buf, int64_t count, struct datatype *datatype, int dest,
                          int sendtag, int source, int recvtag, struct comm *comm,
                          MPI_Status *status)
{
    struct request *request;
    int error = impl_isendrecv_replace(buf, count, datatype, dest, sendtag, source, recvtag, comm,
                                       &request);
    if (error)
        return error;
    request_wait(request);
    return request_finish(&request, status);
}
