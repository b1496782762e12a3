/* Every send mode in every form, send-receive, and the three kinds of send buffer.
 *
 * Ranks: 1 3
 */
#include "test/jobs/job.h"

enum { LONG_BYTES = 200000 };

typedef int blocking_send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int request_send(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static const struct mode {
    blocking_send *blocking;
    request_send *nonblocking, *persistent;
} modes[] = {
    {MPI_Send, MPI_Isend, MPI_Send_init},
    {MPI_Ssend, MPI_Issend, MPI_Ssend_init},
    {MPI_Rsend, MPI_Irsend, MPI_Rsend_init},
    {MPI_Bsend, MPI_Ibsend, MPI_Bsend_init},
};

static int next, previous;
static char outgoing[LONG_BYTES], incoming[LONG_BYTES], space[LONG_BYTES + MPI_BSEND_OVERHEAD];

static void test_mode(const struct mode *mode, int bytes)
{
    MPI_Request receive;
    MPI_Request persistent;
    MPI_Request once = MPI_REQUEST_NULL;
    MPI_Recv_init(incoming, bytes, MPI_BYTE, previous, 0, MPI_COMM_WORLD, &receive);
    mode->persistent(outgoing, bytes, MPI_BYTE, next, 0, MPI_COMM_WORLD, &persistent);
    for (int round = 0; round < 4; round++) {
        fill_pattern(outgoing, (size_t)bytes, world_rank + round);
        MPI_Start(&receive);
        MPI_Barrier(MPI_COMM_WORLD);
        if (round == 0)
            mode->blocking(outgoing, bytes, MPI_BYTE, next, 0, MPI_COMM_WORLD);
        else if (round == 1)
            mode->nonblocking(outgoing, bytes, MPI_BYTE, next, 0, MPI_COMM_WORLD, &once);
        else
            MPI_Startall(1, &persistent);
        MPI_Wait(&once, MPI_STATUS_IGNORE);
        MPI_Wait(&persistent, MPI_STATUS_IGNORE);
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
        MPI_Buffer_flush();
        EXPECT(has_pattern(incoming, (size_t)bytes, previous + round));
    }
    MPI_Request_free(&persistent);
    MPI_Request_free(&receive);
}

static void test_synchronous_send_waits(void)
{
    int done;
    MPI_Request request;
    MPI_Issend(NULL, 0, MPI_BYTE, next, 1, MPI_COMM_WORLD, &request);
    MPI_Probe(previous, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    EXPECT(!done);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Recv(NULL, 0, MPI_BYTE, previous, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void test_nonblocking_exchanges(int bytes)
{
    MPI_Request request;
    MPI_Status status;
    fill_pattern(outgoing, (size_t)bytes, world_rank);
    MPI_Isendrecv(outgoing, bytes, MPI_BYTE, next, 2, incoming, bytes, MPI_BYTE, previous, 2,
                  MPI_COMM_WORLD, &request);
    MPI_Wait(&request, &status);
    EXPECT(status.MPI_SOURCE == previous && has_pattern(incoming, (size_t)bytes, previous));
    MPI_Isendrecv_replace(incoming, bytes, MPI_BYTE, previous, 2, next, 2, MPI_COMM_WORLD,
                          &request);
    MPI_Wait(&request, &status);
    EXPECT(status.MPI_SOURCE == next && has_pattern(incoming, (size_t)bytes, world_rank));
}

static int bsend_to_self(MPI_Comm comm)
{
    fill_pattern(outgoing, LONG_BYTES, 9);
    int error = MPI_Bsend(outgoing, LONG_BYTES, MPI_BYTE, 0, 0, comm);
    memset(outgoing, 0, LONG_BYTES);
    return error;
}

/* The flush covers one message, which must be received first. */
static void receive_and_flush(MPI_Comm comm, MPI_Request flush)
{
    int done;
    MPI_Test(&flush, &done, MPI_STATUS_IGNORE);
    EXPECT(!done);
    MPI_Recv(incoming, LONG_BYTES, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    EXPECT(has_pattern(incoming, LONG_BYTES, 9));
}

static void test_process_buffer(void)
{
    void *address;
    int size;
    MPI_Request flush;
    EXPECT_CLASS(MPI_Buffer_attach(space, 1), MPI_ERR_BUFFER);
    EXPECT_CLASS(bsend_to_self(MPI_COMM_SELF), MPI_SUCCESS);
    EXPECT_CLASS(bsend_to_self(MPI_COMM_SELF), MPI_ERR_BUFFER);
    MPI_Buffer_iflush(&flush);
    receive_and_flush(MPI_COMM_SELF, flush);
    MPI_Buffer_detach(&address, &size);
    EXPECT(address == space && size == sizeof space);
    EXPECT_CLASS(bsend_to_self(MPI_COMM_SELF), MPI_ERR_BUFFER);
}

static void test_automatic_comm_buffer(void)
{
    void *address;
    int size;
    MPI_Request flushes[3];
    MPI_Comm_attach_buffer(MPI_COMM_SELF, MPI_BUFFER_AUTOMATIC, 0);
    for (int i = 0; i < LENGTH(flushes); i++) {
        EXPECT_CLASS(bsend_to_self(MPI_COMM_SELF), MPI_SUCCESS);
        MPI_Comm_iflush_buffer(MPI_COMM_SELF, &flushes[i]);
    }
    for (int i = 0; i < LENGTH(flushes); i++)
        receive_and_flush(MPI_COMM_SELF, flushes[i]);
    EXPECT_CLASS(MPI_Comm_flush_buffer(MPI_COMM_SELF), MPI_SUCCESS);
    MPI_Comm_detach_buffer(MPI_COMM_SELF, &address, &size);
    EXPECT(address == MPI_BUFFER_AUTOMATIC);
}

static void test_session_buffer(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://SELF", &group);
    MPI_Comm_create_from_group(group, "modes", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);

    void *address;
    int size;
    MPI_Request flush;
    MPI_Session_attach_buffer(session, space, sizeof space);
    bsend_to_self(comm);
    MPI_Session_iflush_buffer(session, &flush);
    receive_and_flush(comm, flush);
    MPI_Session_flush_buffer(session);
    MPI_Session_detach_buffer(session, &address, &size);
    EXPECT(address == space && size == sizeof space);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}

int main(void)
{
    job_start();
    next = (world_rank + 1) % world_size;
    previous = (world_rank + world_size - 1) % world_size;
    MPI_Buffer_attach(space, sizeof space);
    for (int bytes = 20; bytes <= LONG_BYTES; bytes *= 100) {
        for (int i = 0; i < LENGTH(modes); i++)
            test_mode(&modes[i], bytes);
        test_nonblocking_exchanges(bytes);
    }
    test_synchronous_send_waits();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    test_process_buffer();
    test_automatic_comm_buffer();
    test_session_buffer();
    return job_finish();
}
