/* The _c forms of the point-to-point and packing calls move the same data as the plain ones.
 *
 * Ranks: 1 3
 */
#include "test/jobs/job.h"

enum { BYTES = 3000, TAG = 4 };

typedef int blocking_send(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm);
typedef int requested_send(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm,
                           MPI_Request *);

static int next, previous, round_number;
static char outgoing[BYTES], incoming[BYTES];
static char attached[4 * (BYTES + MPI_BSEND_OVERHEAD)];

static void begin_round(void)
{
    fill_pattern(outgoing, BYTES, world_rank + ++round_number);
}

static void expect_arrival(const char *data)
{
    EXPECT(has_pattern(data, BYTES, previous + round_number));
}

/* The receive is posted on all ranks first, as ready sends need. */
static MPI_Request post_receive(void)
{
    MPI_Request receive;
    begin_round();
    MPI_Irecv_c(incoming, BYTES, MPI_BYTE, previous, TAG, MPI_COMM_WORLD, &receive);
    MPI_Barrier(MPI_COMM_WORLD);
    return receive;
}

static void finish_receive(MPI_Request receive)
{
    MPI_Status status;
    MPI_Count elements;
    MPI_Wait(&receive, &status);
    MPI_Get_elements_c(&status, MPI_BYTE, &elements);
    EXPECT_EQUAL(elements, BYTES);
    expect_arrival(incoming);
}

static void test_mode(blocking_send *blocking, requested_send *immediate,
                      requested_send *persistent)
{
    MPI_Request receive = post_receive();
    blocking(outgoing, BYTES, MPI_BYTE, next, TAG, MPI_COMM_WORLD);
    finish_receive(receive);

    MPI_Request send;
    receive = post_receive();
    immediate(outgoing, BYTES, MPI_BYTE, next, TAG, MPI_COMM_WORLD, &send);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    finish_receive(receive);

    receive = post_receive();
    persistent(outgoing, BYTES, MPI_BYTE, next, TAG, MPI_COMM_WORLD, &send);
    MPI_Start(&send);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    MPI_Request_free(&send);
    finish_receive(receive);
}

static void test_buffers(void)
{
    void *detached;
    MPI_Count size;
    MPI_Buffer_attach_c(attached, sizeof attached);
    test_mode(MPI_Bsend_c, MPI_Ibsend_c, MPI_Bsend_init_c);
    MPI_Buffer_detach_c(&detached, &size);
    EXPECT(detached == attached && size == sizeof attached);

    MPI_Comm_attach_buffer_c(MPI_COMM_WORLD, attached, sizeof attached - 1);
    test_mode(MPI_Bsend_c, MPI_Ibsend_c, MPI_Bsend_init_c);
    MPI_Comm_detach_buffer_c(MPI_COMM_WORLD, &detached, &size);
    EXPECT(detached == attached && size == sizeof attached - 1);

    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Session_attach_buffer_c(session, attached, sizeof attached - 2);
    MPI_Session_detach_buffer_c(session, &detached, &size);
    EXPECT(detached == attached && size == sizeof attached - 2);
    MPI_Session_finalize(&session);
}

static MPI_Request start_send(void)
{
    MPI_Request send;
    begin_round();
    MPI_Isend_c(outgoing, BYTES, MPI_BYTE, next, TAG, MPI_COMM_WORLD, &send);
    return send;
}

static void test_receives(void)
{
    MPI_Message message;
    MPI_Request receive;
    MPI_Request send = start_send();
    MPI_Mprobe(previous, TAG, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv_c(incoming, BYTES, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    expect_arrival(incoming);
    MPI_Wait(&send, MPI_STATUS_IGNORE);

    send = start_send();
    MPI_Mprobe(previous, TAG, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv_c(incoming, BYTES, MPI_BYTE, &message, &receive);
    finish_receive(receive);
    MPI_Wait(&send, MPI_STATUS_IGNORE);

    send = start_send();
    MPI_Recv_init_c(incoming, BYTES, MPI_BYTE, previous, TAG, MPI_COMM_WORLD, &receive);
    MPI_Start(&receive);
    finish_receive(receive);
    MPI_Request_free(&receive);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
}

static void test_exchanges(void)
{
    MPI_Request request;
    begin_round();
    MPI_Sendrecv_c(outgoing, BYTES, MPI_BYTE, next, TAG, incoming, BYTES, MPI_BYTE, previous, TAG,
                   MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    expect_arrival(incoming);

    begin_round();
    MPI_Isendrecv_c(outgoing, BYTES, MPI_BYTE, next, TAG, incoming, BYTES, MPI_BYTE, previous, TAG,
                    MPI_COMM_WORLD, &request);
    finish_receive(request);

    begin_round();
    MPI_Sendrecv_replace_c(outgoing, BYTES, MPI_BYTE, next, TAG, previous, TAG, MPI_COMM_WORLD,
                           MPI_STATUS_IGNORE);
    expect_arrival(outgoing);

    begin_round();
    MPI_Isendrecv_replace_c(outgoing, BYTES, MPI_BYTE, next, TAG, previous, TAG, MPI_COMM_WORLD,
                            &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_arrival(outgoing);
}

static void test_packing(void)
{
    const int16_t number = 0x0102;
    int16_t unpacked[2] = {0};
    unsigned char packed[4];
    MPI_Count position = 0;
    MPI_Pack_external_c("external32", &number, 1, MPI_INT16_T, packed, sizeof packed, &position);
    MPI_Pack_c(&number, 1, MPI_INT16_T, packed, sizeof packed, &position, MPI_COMM_WORLD);
    EXPECT(position == 4 && packed[0] == 1 && packed[1] == 2);

    position = 0;
    MPI_Unpack_external_c("external32", packed, sizeof packed, &position, &unpacked[0], 1,
                          MPI_INT16_T);
    MPI_Unpack_c(packed, sizeof packed, &position, &unpacked[1], 1, MPI_INT16_T, MPI_COMM_WORLD);
    EXPECT(position == 4 && unpacked[0] == number && unpacked[1] == number);
}

static void test_sizes(void)
{
    const MPI_Count many = (MPI_Count)1 << 33;
    MPI_Count lb, size;
    MPI_Pack_external_size_c("external32", many, MPI_INT, &size);
    EXPECT_EQUAL(size, 4 * many);

    MPI_Datatype huge;
    MPI_Type_contiguous_c(many, MPI_DOUBLE_INT, &huge);
    MPI_Type_get_extent_c(huge, &lb, &size);
    EXPECT(lb == 0 && size == 16 * many);
    MPI_Type_get_true_extent_c(huge, &lb, &size);
    EXPECT(lb == 0 && size == 16 * many - 4);
    MPI_Type_free(&huge);
}

int main(void)
{
    job_start();
    next = (world_rank + 1) % world_size;
    previous = (world_rank + world_size - 1) % world_size;
    test_mode(MPI_Send_c, MPI_Isend_c, MPI_Send_init_c);
    test_mode(MPI_Ssend_c, MPI_Issend_c, MPI_Ssend_init_c);
    test_mode(MPI_Rsend_c, MPI_Irsend_c, MPI_Rsend_init_c);
    test_buffers();
    test_receives();
    test_exchanges();
    test_packing();
    test_sizes();
    return job_finish();
}
