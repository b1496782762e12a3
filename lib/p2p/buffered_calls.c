/* Buffered sends, and the calls that attach, flush and detach their buffers. */
#include "impl/buffered.h"

#include "lib/comm/session.h"
#include "lib/datatype/datatype.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/send_buffer.h"
#include "lib/p2p/transfer_request.h"
#include "lib/process/runtime.h"

static struct send_buffer *process_buffer;

void send_buffer_detach_from_process(void)
{
    send_buffer_detach(&process_buffer, NULL, NULL);
}

static struct send_buffer *buffer_for(const struct comm *comm)
{
    if (comm->send_buffer)
        return comm->send_buffer;
    if (comm->session && comm->session->send_buffer)
        return comm->session->send_buffer;
    return process_buffer;
}

static int send_buffered(struct buffer buffer, int dest, int tag, struct comm *comm)
{
    if (dest == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return send_buffer_send(buffer_for(comm), comm, dest, tag, buffer);
}

int impl_bsend(const void *buf, int64_t count, struct datatype *datatype, int dest, int tag,
               struct comm *comm)
{
    return send_buffered(buffer_of(buf, count, datatype), dest, tag, comm);
}

int impl_ibsend(const void *buf, int64_t count, struct datatype *datatype, int dest, int tag,
                struct comm *comm, struct request **request)
{
    int error = impl_bsend(buf, count, datatype, dest, tag, comm);
    if (!error)
        *request = request_create_complete(&comm->object);
    return error;
}

/* The transfer only keeps the arguments, with the destination in the place of the source. */
static int start_bsend(struct request *request)
{
    const struct transfer *send = (struct transfer *)request;
    request->complete = true;
    return send_buffered(send->buffer, send->node.key.source, send->node.key.tag,
                         (struct comm *)request->subject);
}

int impl_bsend_init(const void *buf, int64_t count, struct datatype *datatype, int dest, int tag,
                    struct comm *comm, struct request **request)
{
    static const struct request_class class = {
        .start = start_bsend, .cancel = request_ignore_cancel, .destroy = transfer_request_destroy};
    struct buffer buffer = buffer_of(buf, count, datatype);
    struct transfer *send = transfer_request_create(&class, comm, buffer);
    send_prepare(send, NULL, envelope_on(comm, CHANNEL_P2P, dest, tag), buffer, false);
    *request = &send->request;
    return MPI_SUCCESS;
}

static int flush(struct send_buffer *space)
{
    struct request *request;
    send_buffer_flush(space, NULL, &request);
    request_wait(request);
    return request_finish(&request, NULL);
}

int impl_buffer_attach(void *buffer, int64_t size)
{
    return send_buffer_attach(&process_buffer, buffer, size);
}

int impl_buffer_detach(void *buffer_addr, int64_t *size)
{
    return send_buffer_detach(&process_buffer, buffer_addr, size);
}

int impl_buffer_flush(void)
{
    return flush(process_buffer);
}

int impl_buffer_iflush(struct request **request)
{
    return send_buffer_flush(process_buffer, NULL, request);
}

int impl_comm_attach_buffer(struct comm *comm, void *buffer, int64_t size)
{
    return send_buffer_attach(&comm->send_buffer, buffer, size);
}

int impl_comm_detach_buffer(struct comm *comm, void *buffer_addr, int64_t *size)
{
    return send_buffer_detach(&comm->send_buffer, buffer_addr, size);
}

int impl_comm_flush_buffer(struct comm *comm)
{
    return flush(comm->send_buffer);
}

int impl_comm_iflush_buffer(struct comm *comm, struct request **request)
{
    return send_buffer_flush(comm->send_buffer, &comm->object, request);
}

int impl_session_attach_buffer(struct session *session, void *buffer, int64_t size)
{
    return send_buffer_attach(&session->send_buffer, buffer, size);
}

int impl_session_detach_buffer(struct session *session, void *buffer_addr, int64_t *size)
{
    return send_buffer_detach(&session->send_buffer, buffer_addr, size);
}

int impl_session_flush_buffer(struct session *session)
{
    return flush(session->send_buffer);
}

int impl_session_iflush_buffer(struct session *session, struct request **request)
{
    return send_buffer_flush(session->send_buffer, &session->object, request);
}
