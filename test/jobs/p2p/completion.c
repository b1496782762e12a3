/* The wait, test and get-status families, generalized requests, statuses, and profiling.
 *
 * Ranks: 1
 */
#include "test/jobs/job.h"

enum { REQUESTS = 4 };

static MPI_Request requests[REQUESTS];
static MPI_Status statuses[REQUESTS];
static int values[REQUESTS], indices[REQUESTS];
static int wrapped_sends;

/* The library must call this only when the program does. */
__attribute__((visibility("default"))) int
MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    wrapped_sends++;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

static void post_all(void)
{
    for (int i = 0; i < REQUESTS; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i]);
}

static void satisfy(int index)
{
    MPI_Ssend(&index, 1, MPI_INT, 0, index, MPI_COMM_SELF);
}

static void test_any(void)
{
    int index;
    int done;
    post_all();
    MPI_Testany(REQUESTS, requests, &index, &done, statuses);
    EXPECT(!done && index == MPI_UNDEFINED);
    for (int i = REQUESTS - 1; i >= 0; i--) {
        satisfy(i);
        MPI_Request_get_status_any(REQUESTS, requests, &index, &done, statuses);
        EXPECT(done && index == i && requests[i] != MPI_REQUEST_NULL);
        if (i % 2)
            MPI_Waitany(REQUESTS, requests, &index, statuses);
        else
            MPI_Testany(REQUESTS, requests, &index, &done, statuses);
        EXPECT(index == i && statuses[0].MPI_TAG == i && requests[i] == MPI_REQUEST_NULL);
    }
    MPI_Waitany(REQUESTS, requests, &index, statuses);
    EXPECT(index == MPI_UNDEFINED && statuses[0].MPI_SOURCE == MPI_ANY_SOURCE);
}

static void test_some_and_all(void)
{
    int count;
    int done;
    post_all();
    satisfy(1);
    satisfy(3);
    MPI_Testall(REQUESTS, requests, &done, statuses);
    EXPECT(!done && requests[1] != MPI_REQUEST_NULL);
    MPI_Request_get_status_some(REQUESTS, requests, &count, indices, statuses);
    EXPECT_EQUAL(count, 2);
    MPI_Waitsome(REQUESTS, requests, &count, indices, statuses);
    EXPECT(count == 2 && indices[0] == 1 && indices[1] == 3 && statuses[1].MPI_TAG == 3);
    MPI_Testsome(REQUESTS, requests, &count, indices, statuses);
    EXPECT_EQUAL(count, 0);
    satisfy(0);
    satisfy(2);
    MPI_Request_get_status(requests[2], &done, statuses);
    EXPECT(done && statuses[0].MPI_TAG == 2);
    MPI_Request_get_status_all(REQUESTS, requests, &done, statuses);
    EXPECT(done && requests[0] != MPI_REQUEST_NULL);
    MPI_Testall(REQUESTS, requests, &done, statuses);
    EXPECT(done && statuses[2].MPI_TAG == 2 && statuses[1].MPI_TAG == MPI_ANY_TAG);
    MPI_Testsome(REQUESTS, requests, &count, indices, statuses);
    EXPECT_EQUAL(count, MPI_UNDEFINED);
}

static void test_error_in_status(void)
{
    post_all();
    MPI_Request stale = requests[0];
    for (int i = 0; i < REQUESTS; i++)
        MPI_Send(indices, i == 2 ? 2 : 1, MPI_INT, 0, i, MPI_COMM_SELF);
    EXPECT_CLASS(MPI_Waitall(REQUESTS, requests, statuses), MPI_ERR_IN_STATUS);
    for (int i = 0; i < REQUESTS; i++)
        EXPECT_CLASS(statuses[i].MPI_ERROR, i == 2 ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    EXPECT_CLASS(MPI_Wait(&stale, statuses), MPI_ERR_REQUEST);
}

struct job_record {
    int cancels, frees;
};

static int query(void *state, MPI_Status *status)
{
    MPI_Status_set_source(status, 7);
    MPI_Status_set_tag(status, 8);
    MPI_Status_set_elements(status, MPI_INT, 9);
    return MPI_Status_set_cancelled(status, ((struct job_record *)state)->cancels);
}

static int release(void *state)
{
    ((struct job_record *)state)->frees++;
    return MPI_SUCCESS;
}

static int cancel(void *state, int complete)
{
    ((struct job_record *)state)->cancels += !complete;
    return MPI_SUCCESS;
}

static void test_generalized(void)
{
    struct job_record record = {0};
    MPI_Request request;
    MPI_Status status;
    int number;
    MPI_Grequest_start(query, release, cancel, &record, &request);
    MPI_Test(&request, &number, &status);
    EXPECT(!number);
    MPI_Cancel(&request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, &status);
    EXPECT(record.cancels == 1 && record.frees == 1);

    MPI_Test_cancelled(&status, &number);
    EXPECT(number);
    MPI_Status_get_source(&status, &number);
    EXPECT_EQUAL(number, 7);
    MPI_Status_get_tag(&status, &number);
    EXPECT_EQUAL(number, 8);
    MPI_Get_count(&status, MPI_INT, &number);
    EXPECT_EQUAL(number, 9);
    MPI_Status_set_error(&status, MPI_ERR_IO);
    MPI_Status_get_error(&status, &number);
    EXPECT_EQUAL(number, MPI_ERR_IO);

    MPI_Grequest_start(query, release, cancel, &record, &request);
    MPI_Request copy = request;
    MPI_Request_free(&request);
    EXPECT_EQUAL(record.frees, 1);
    MPI_Grequest_complete(copy);
    EXPECT_EQUAL(record.frees, 2);
}

int main(void)
{
    job_start();
    test_any();
    test_some_and_all();
    test_generalized();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    test_error_in_status();
    MPI_Sendrecv(values, 1, MPI_INT, 0, 0, indices, 1, MPI_INT, 0, 0, MPI_COMM_SELF, statuses);
    MPI_Bcast(values, 1, MPI_INT, 0, MPI_COMM_WORLD);
    EXPECT_EQUAL(wrapped_sends, REQUESTS);
    return job_finish();
}
