/* Wildcards, order, probes, cancelling, MPI_PROC_NULL and truncation.
 *
 * Ranks: 1 2 5
 * Ranks: 3 with RINGMPI_RING_BYTES=1 RINGMPI_POOL_BYTES=1
 */
#include "test/jobs/job.h"

enum { MESSAGES = 600, TAGS = 7, LONG_BYTES = 300000 };

static int next, previous;
static char outgoing[LONG_BYTES], incoming[LONG_BYTES];

/* The model: a pattern takes the oldest message of the one sender that it fits. */
static int oldest_match(const int *tags, bool *taken, int tag)
{
    int index = 0;
    while (taken[index] || (tag != MPI_ANY_TAG && tags[index] != tag))
        index++;
    taken[index] = true;
    return index;
}

static void test_order(bool receives_first)
{
    static int tags[MESSAGES], numbers[MESSAGES], got[MESSAGES], expected[MESSAGES];
    static MPI_Request requests[2 * MESSAGES];
    bool taken[MESSAGES] = {0};
    uint64_t random = receives_first;
    for (int i = 0; i < MESSAGES; i++)
        tags[i] = random_below(&random, TAGS);

    for (int phase = 0; phase < 2; phase++) {
        for (int i = 0; i < MESSAGES && phase == receives_first; i++) {
            numbers[i] = i;
            (i % 5 ? MPI_Isend : MPI_Issend)(&numbers[i], 1, MPI_INT, next, tags[i], MPI_COMM_WORLD,
                                             &requests[i]);
        }
        for (int i = 0; i < MESSAGES && phase != receives_first; i++) {
            int untaken = random_below(&random, MESSAGES);
            while (taken[untaken])
                untaken = (untaken + 1) % MESSAGES;
            int tag = random_below(&random, 3) ? tags[untaken] : MPI_ANY_TAG;
            int source = random_below(&random, 2) ? previous : MPI_ANY_SOURCE;
            expected[i] = oldest_match(tags, taken, tag);
            MPI_Irecv(&got[i], 1, MPI_INT, source, tag, MPI_COMM_WORLD, &requests[MESSAGES + i]);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Waitall(2 * MESSAGES, requests, MPI_STATUSES_IGNORE);
    EXPECT(memcmp(got, expected, sizeof got) == 0);
}

static void test_matched_probes(int bytes)
{
    MPI_Request requests[3];
    fill_pattern(outgoing, (size_t)bytes, world_rank);
    MPI_Isend(outgoing, bytes, MPI_BYTE, next, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(outgoing, 0, MPI_BYTE, next, 1, MPI_COMM_WORLD, &requests[1]);

    int count;
    int found = false;
    MPI_Status status;
    MPI_Message first;
    MPI_Message second;
    while (!found)
        MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &found, &status);
    EXPECT_EQUAL(status.MPI_SOURCE, previous);
    MPI_Mprobe(previous, MPI_ANY_TAG, MPI_COMM_WORLD, &first, &status);
    MPI_Get_count(&status, MPI_BYTE, &count);
    EXPECT_EQUAL(count, bytes);
    for (found = false; !found;)
        MPI_Improbe(previous, 1, MPI_COMM_WORLD, &found, &second, &status);

    MPI_Imrecv(NULL, 0, MPI_BYTE, &second, &requests[2]);
    MPI_Mrecv(incoming, bytes, MPI_BYTE, &first, &status);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    EXPECT(first == MPI_MESSAGE_NULL && second == MPI_MESSAGE_NULL);
    EXPECT(has_pattern(incoming, (size_t)bytes, previous));
    MPI_Barrier(MPI_COMM_WORLD);
}

static void expect_cancelled(MPI_Request request)
{
    int cancelled;
    MPI_Status status;
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    EXPECT(cancelled);
}

static void test_cancel(int bytes)
{
    MPI_Request request;
    MPI_Irecv(incoming, bytes, MPI_BYTE, previous, 2, MPI_COMM_WORLD, &request);
    expect_cancelled(request);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Issend(outgoing, bytes, MPI_BYTE, next, 2, MPI_COMM_WORLD, &request);
    expect_cancelled(request);
    MPI_Barrier(MPI_COMM_WORLD);

    int token = world_rank;
    MPI_Sendrecv_replace(&token, 1, MPI_INT, next, 2, previous, 2, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    EXPECT_EQUAL(token, previous);
}

static void test_proc_null(void)
{
    int value = 5;
    int count;
    MPI_Status status;
    MPI_Message message;
    MPI_Sendrecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, &value, 1, MPI_INT, MPI_PROC_NULL, 0,
                 MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    EXPECT(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG && count == 0);
    MPI_Mprobe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, &message, &status);
    EXPECT(message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(&value, 1, MPI_INT, &message, &status);
    EXPECT(value == 5 && status.MPI_SOURCE == MPI_PROC_NULL);
}

static void test_truncation(int bytes)
{
    int error_class;
    memset(incoming, 1, sizeof incoming);
    fill_pattern(outgoing, (size_t)bytes, world_rank);
    MPI_Error_class(MPI_Sendrecv(outgoing, bytes, MPI_BYTE, next, 3, incoming, bytes / 2, MPI_BYTE,
                                 previous, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
                    &error_class);
    EXPECT_EQUAL(error_class, MPI_ERR_TRUNCATE);
    EXPECT(has_pattern(incoming, (size_t)bytes / 2, previous));
    for (int i = bytes / 2; i < LONG_BYTES; i++)
        EXPECT_EQUAL(incoming[i], 1);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void test_empty_message_needs_no_datatype(void)
{
    MPI_Status status;
    EXPECT_CLASS(MPI_Sendrecv(NULL, 0, MPI_DATATYPE_NULL, 0, 5, NULL, 0, MPI_DATATYPE_NULL, 0,
                              MPI_ANY_TAG, MPI_COMM_SELF, &status),
                 MPI_SUCCESS);
    EXPECT_EQUAL(status.MPI_TAG, 5);
    EXPECT_CLASS(
        MPI_Allgather(NULL, 0, MPI_DATATYPE_NULL, NULL, 0, MPI_DATATYPE_NULL, MPI_COMM_WORLD),
        MPI_SUCCESS);
}

static void test_bad_arguments(void)
{
    EXPECT_CLASS(MPI_Send(outgoing, -1, MPI_INT, 0, 0, MPI_COMM_WORLD), MPI_ERR_COUNT);
    EXPECT_CLASS(MPI_Send(outgoing, 1, MPI_INT, world_size, 0, MPI_COMM_WORLD), MPI_ERR_RANK);
    EXPECT_CLASS(MPI_Send(outgoing, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD), MPI_ERR_TAG);
    EXPECT_CLASS(MPI_Send(outgoing, 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_WORLD), MPI_ERR_TYPE);
    EXPECT_CLASS(MPI_Send(NULL, 1, MPI_INT, 0, 0, MPI_COMM_WORLD), MPI_ERR_BUFFER);
    EXPECT_CLASS(MPI_Send(outgoing, 1, MPI_INT, 0, 0, MPI_COMM_NULL), MPI_ERR_COMM);
    EXPECT_CLASS(MPI_Isend(outgoing, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, NULL), MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Init(NULL, NULL), MPI_ERR_OTHER);
}

int main(void)
{
    job_start();
    next = (world_rank + 1) % world_size;
    previous = (world_rank + world_size - 1) % world_size;
    test_order(true);
    MPI_Barrier(MPI_COMM_WORLD);
    test_order(false);
    MPI_Barrier(MPI_COMM_WORLD);
    test_proc_null();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    for (int bytes = 30; bytes <= LONG_BYTES; bytes *= 100) {
        test_matched_probes(bytes);
        test_cancel(bytes);
        test_truncation(bytes);
    }
    test_empty_message_needs_no_datatype();
    test_bad_arguments();
    return job_finish();
}
