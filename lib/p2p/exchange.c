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

/* Both transfers must be prepared. The send goes first, so that the peer need not wait. */
static void start_exchange(struct exchange *exchange)
{
    dtype_retain(exchange->send.buffer.type);
    dtype_retain(exchange->receive.buffer.type);
    request_init_internal(&exchange->send.request, part_done, exchange);
    request_init_internal(&exchange->receive.request, part_done, exchange);
    exchange->unfinished = 2;
    send_launch(&exchange->send);
    receive_launch(&exchange->receive);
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
    send_prepare_on(&exchange.send, comm, dest, sendtag, buffer_of(sendbuf, sendcount, sendtype),
                    false);
    receive_prepare_on(&exchange.receive, comm, source, recvtag,
                       buffer_of(recvbuf, recvcount, recvtype));
    start_exchange(&exchange);
    request_wait(&exchange.request);
    int error = receive_report(&exchange.receive, status);
    end_exchange(&exchange);
    return error;
}

static struct exchange *create_exchange(struct comm *comm, void *packed)
{
    static const struct request_class class = {
        .cancel = cancel_exchange, .report = report_exchange, .destroy = destroy_exchange};
    struct exchange *exchange = allocate(sizeof *exchange);
    request_init(&exchange->request, &class, &comm->object);
    exchange->packed = packed;
    return exchange;
}

int impl_isendrecv(const void *sendbuf, int64_t sendcount, struct datatype *sendtype, int dest,
                   int sendtag, void *recvbuf, int64_t recvcount, struct datatype *recvtype,
                   int source, int recvtag, struct comm *comm, struct request **request)
{
    struct exchange *exchange = create_exchange(comm, NULL);
    send_prepare_on(&exchange->send, comm, dest, sendtag, buffer_of(sendbuf, sendcount, sendtype),
                    false);
    receive_prepare_on(&exchange->receive, comm, source, recvtag,
                       buffer_of(recvbuf, recvcount, recvtype));
    start_exchange(exchange);
    *request = &exchange->request;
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

    struct exchange *exchange = create_exchange(comm, packed);
    send_prepare_on(&exchange->send, comm, dest, sendtag, buffer_of_bytes(packed, bytes), false);
    receive_prepare_on(&exchange->receive, comm, source, recvtag, buffer);
    start_exchange(exchange);
    *request = &exchange->request;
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
