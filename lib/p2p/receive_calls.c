/* Receives and probes. */
#include "impl/p2p.h"

#include "lib/datatype/datatype.h"
#include "lib/object/call.h"
#include "lib/object/status.h"
#include "lib/p2p/blocking.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/receive.h"
#include "lib/p2p/transfer_request.h"

#include <stdlib.h>

/* What a matched probe took. */
struct message {
    struct object object;
    struct comm *comm;
    struct arrival *arrival;
};

static struct message message_no_proc;

void messages_predefine(void)
{
    object_predefine(&message_no_proc.object, OBJECT_MESSAGE, HANDLE_BITS(MPI_MESSAGE_NO_PROC));
}

static void status_from_nobody(MPI_Status *status)
{
    status_fill(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
}

int impl_recv(void *buf, int64_t count, struct datatype *datatype, int source, int tag,
              struct comm *comm, MPI_Status *status)
{
    if (unlikely(source == MPI_PROC_NULL)) {
        status_from_nobody(status);
        return MPI_SUCCESS;
    }
    /* Another thread may free the datatype while this one waits. */
    struct dtype *type = dtype_retain(datatype->type);
    int error = receive_blocking(source == MPI_ANY_SOURCE ? NULL : comm->peers[source],
                                 envelope_on(comm, CHANNEL_P2P, source, tag),
                                 buffer_of(buf, count, datatype), status);
    dtype_release(type);
    return error;
}

int impl_irecv(void *buf, int64_t count, struct datatype *datatype, int source, int tag,
               struct comm *comm, struct request **request)
{
    struct transfer *receive =
        receive_request_create(comm, source, tag, buffer_of(buf, count, datatype), false);
    receive_launch(receive);
    *request = &receive->request;
    return MPI_SUCCESS;
}

int impl_recv_init(void *buf, int64_t count, struct datatype *datatype, int source, int tag,
                   struct comm *comm, struct request **request)
{
    struct buffer buffer = buffer_of(buf, count, datatype);
    *request = &receive_request_create(comm, source, tag, buffer, true)->request;
    return MPI_SUCCESS;
}

static void destroy_message(struct object *object)
{
    struct message *message = (struct message *)object;
    object_release(&message->comm->object);
    free(message);
}

static struct message *create_message(struct comm *comm, struct arrival *arrival)
{
    struct message *message = allocate(sizeof *message);
    object_init(&message->object, OBJECT_MESSAGE, destroy_message);
    object_retain(&comm->object);
    message->comm = comm;
    message->arrival = arrival;
    return message;
}

struct probe {
    int source, tag;
    struct comm *comm;
    struct message **message; /* takes what it finds, unless this is NULL */
    MPI_Status *status;
    bool has_found;
};

static bool look(const struct probe *probe)
{
    struct message **message = probe->message;
    if (probe->source == MPI_PROC_NULL) {
        if (message)
            *message = &message_no_proc;
        status_from_nobody(probe->status);
        return true;
    }
    struct envelope pattern = envelope_on(probe->comm, CHANNEL_P2P, probe->source, probe->tag);
    if (IS_TAKEN_OVER(probe_starting, &pattern, message != NULL))
        return false;
    struct arrival *arrival = message ? arrival_take(pattern) : arrival_peek(pattern);
    if (!arrival)
        return false;
    if (message)
        *message = create_message(probe->comm, arrival);
    struct envelope envelope = arrival->nodes[0].key;
    status_fill(probe->status, envelope.source, envelope.tag, arrival->offer.bytes);
    return true;
}

static bool has_found(void *subject)
{
    struct probe *probe = subject;
    probe->has_found = probe->has_found || look(probe);
    return probe->has_found;
}

int impl_mprobe(int source, int tag, struct comm *comm, struct message **message,
                MPI_Status *status)
{
    struct probe probe = {source, tag, comm, message, status, false};
    progress_until(has_found, &probe, (struct wait_options){0});
    return MPI_SUCCESS;
}

int impl_improbe(int source, int tag, struct comm *comm, int *flag, struct message **message,
                 MPI_Status *status)
{
    struct probe probe = {source, tag, comm, message, status, false};
    *flag = progress_test_for(has_found, &probe);
    return MPI_SUCCESS;
}

int impl_probe(int source, int tag, struct comm *comm, MPI_Status *status)
{
    return impl_mprobe(source, tag, comm, NULL, status);
}

int impl_iprobe(int source, int tag, struct comm *comm, int *flag, MPI_Status *status)
{
    return impl_improbe(source, tag, comm, flag, NULL, status);
}

int impl_imrecv(void *buf, int64_t count, struct datatype *datatype, struct message **message,
                struct request **request)
{
    struct transfer *receive = receive_request_create((*message)->comm, MPI_PROC_NULL, MPI_ANY_TAG,
                                                      buffer_of(buf, count, datatype), false);
    if (*message == &message_no_proc) {
        receive_launch(receive);
    } else {
        if (!IS_TAKEN_OVER(receive_starting, receive, (*message)->arrival))
            receive_start_on(receive, (*message)->arrival);
        object_release(&(*message)->object);
    }
    *message = NULL;
    *request = &receive->request;
    return MPI_SUCCESS;
}

int impl_mrecv(void *buf, int64_t count, struct datatype *datatype, struct message **message,
               MPI_Status *status)
{
    struct request *request;
    impl_imrecv(buf, count, datatype, message, &request);
    request_wait(request);
    return request_finish(&request, status);
}
