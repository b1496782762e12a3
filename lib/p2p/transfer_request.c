#include "lib/p2p/transfer_request.h"

#include "lib/object/status.h"
#include "lib/p2p/receive.h"
#include "lib/p2p/send.h"

#include <stdlib.h>

enum { MAX_SPARE_TRANSFERS = 8192 };

struct spare_transfers spare_transfers;

int transfer_request_destroy(struct request *request)
{
    struct transfer *transfer = (struct transfer *)request;
    dtype_release(transfer->buffer.type);
    if (spare_transfers.count == MAX_SPARE_TRANSFERS) {
        free(transfer);
        return MPI_SUCCESS;
    }
    request->owner = spare_transfers.first;
    spare_transfers.first = transfer;
    spare_transfers.count++;
    return MPI_SUCCESS;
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

#define TRANSFER_CLASS(direction, start_function)                                                  \
    {                                                                                              \
        .start = (start_function), .cancel = cancel_##direction, .report = report_##direction,     \
        .destroy = transfer_request_destroy, .reports_only_on_demand = true                        \
    }

const struct request_class send_classes[] = {TRANSFER_CLASS(send, NULL),
                                             TRANSFER_CLASS(send, start_send)};
const struct request_class receive_classes[] = {TRANSFER_CLASS(receive, NULL),
                                                TRANSFER_CLASS(receive, start_receive)};
