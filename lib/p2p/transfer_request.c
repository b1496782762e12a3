#include "lib/p2p/transfer_request.h"

#include "lib/api/status.h"
#include "lib/p2p/send.h"

#include <stdlib.h>

enum { MAX_SPARE_TRANSFERS = 8192 };

/* Linked through `owner`. */
static struct transfer *spare_transfers;
static int spare_count;

static struct transfer *take_transfer(void)
{
    struct transfer *transfer = spare_transfers;
    if (!transfer)
        return allocate(sizeof *transfer);
    spare_transfers = transfer->request.owner;
    spare_count--;
    return transfer;
}

static int destroy_transfer(struct request *request)
{
    struct transfer *transfer = (struct transfer *)request;
    dtype_release(transfer->buffer.type);
    if (spare_count == MAX_SPARE_TRANSFERS) {
        free(transfer);
        return MPI_SUCCESS;
    }
    request->owner = spare_transfers;
    spare_transfers = transfer;
    spare_count++;
    return MPI_SUCCESS;
}

void send_launch(struct transfer *send)
{
    if (!send->peer ||
        (!send->synchronous && send_try_short(send->peer, send->node.key, send->buffer)))
        request_complete(&send->request);
    else
        send_start(send);
}

void receive_launch(struct transfer *receive)
{
    if (likely(receive->node.key.source != MPI_PROC_NULL)) {
        receive_start(receive);
        return;
    }
    receive->matched = (struct envelope){.source = MPI_PROC_NULL, .tag = MPI_ANY_TAG};
    receive->bytes = 0;
    request_complete(&receive->request);
}

static int start_send(struct request *request)
{
    send_launch((struct transfer *)request);
    return MPI_SUCCESS;
}

static int start_receive(struct request *request)
{
    receive_launch((struct transfer *)request);
    return MPI_SUCCESS;
}

static int cancel_send(struct request *request)
{
    send_cancel((struct transfer *)request);
    return MPI_SUCCESS;
}

static int cancel_receive(struct request *request)
{
    receive_cancel((struct transfer *)request);
    return MPI_SUCCESS;
}

static int report_send(struct request *request, MPI_Status *status)
{
    status_fill_empty(status);
    if (status && request->cancelled)
        status_store(status, 0, true);
    return MPI_SUCCESS;
}

static int report_receive(struct request *request, MPI_Status *status)
{
    return receive_report((struct transfer *)request, status);
}

/* Indexed by whether the request is persistent. */
static const struct request_class send_classes[] = {
    {.cancel = cancel_send, .report = report_send, .destroy = destroy_transfer},
    {.start = start_send,
     .cancel = cancel_send,
     .report = report_send,
     .destroy = destroy_transfer},
};
static const struct request_class receive_classes[] = {
    {.cancel = cancel_receive, .report = report_receive, .destroy = destroy_transfer},
    {.start = start_receive,
     .cancel = cancel_receive,
     .report = report_receive,
     .destroy = destroy_transfer},
};

struct transfer *send_request_create(struct comm *comm, int dest, int tag, struct buffer buffer,
                                     bool synchronous, bool persistent)
{
    struct transfer *send = take_transfer();
    request_init(&send->request, &send_classes[persistent], &comm->object);
    send_prepare_on(send, comm, dest, tag, buffer, synchronous);
    dtype_retain(buffer.type);
    return send;
}

struct transfer *receive_request_create(struct comm *comm, int source, int tag,
                                        struct buffer buffer, bool persistent)
{
    struct transfer *receive = take_transfer();
    request_init(&receive->request, &receive_classes[persistent], comm ? &comm->object : NULL);
    if (comm)
        receive_prepare_on(receive, comm, source, tag, buffer);
    else
        receive_prepare(receive, (struct envelope){.source = MPI_PROC_NULL}, buffer, NULL);
    dtype_retain(buffer.type);
    return receive;
}
