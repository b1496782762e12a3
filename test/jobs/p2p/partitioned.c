/* Partitioned sends arrive partition by partition, however the two sides cut the buffer.
 *
 * Ranks: 1 3
 * Ranks: 2 with RINGMPI_EAGER_LIMIT=0
 */
#include "test/jobs/job.h"

enum { INTS = 2 * 3 * 5 * 7 * 210, SEND_PARTITIONS = 4 };

static int next, previous;
static int outgoing[INTS], incoming[INTS];

static void run_round(MPI_Request *requests, int receive_partitions, int round)
{
    fill_pattern(outgoing, sizeof outgoing, world_rank + round);
    MPI_Startall(2, requests);
    MPI_Pready_list(2, (int[]){2, 0}, requests[0]);
    MPI_Pready(1, requests[0]);

    /* The first of several partitions needs none of the sender's last. */
    int arrived = receive_partitions == 1;
    while (!arrived)
        MPI_Parrived(requests[1], 0, &arrived);
    EXPECT(receive_partitions == 1 ||
           has_pattern(incoming, sizeof incoming / (size_t)receive_partitions, previous + round));
    MPI_Parrived(requests[1], receive_partitions - 1, &arrived);
    EXPECT(!arrived);
    MPI_Barrier(MPI_COMM_WORLD);

    MPI_Status statuses[2];
    MPI_Pready_range(3, 3, requests[0]);
    MPI_Waitall(2, requests, statuses);
    EXPECT(statuses[1].MPI_SOURCE == previous && statuses[1].MPI_TAG == 5);
    EXPECT(has_pattern(incoming, sizeof incoming, previous + round));
}

static void test_cut(int partitions, int ints_per_element)
{
    MPI_Datatype element;
    MPI_Type_contiguous(ints_per_element, MPI_INT, &element);
    MPI_Type_commit(&element);
    MPI_Request requests[2];
    MPI_Psend_init(outgoing, SEND_PARTITIONS, INTS / SEND_PARTITIONS, MPI_INT, next, 5,
                   MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init_c(incoming, partitions, INTS / partitions / ints_per_element, element, previous,
                     5, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Type_free(&element);
    for (int round = 0; round < 3; round++)
        run_round(requests, partitions, round);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void test_empty_partitions_wait_for_their_sender(void)
{
    MPI_Request requests[2];
    MPI_Psend_init(NULL, 2, 0, MPI_INT, 0, 5, MPI_COMM_SELF, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(NULL, 3, 0, MPI_INT, 0, 5, MPI_COMM_SELF, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    int arrived;
    MPI_Parrived(requests[1], 0, &arrived);
    EXPECT(!arrived);
    MPI_Pready_range(0, 1, requests[0]);
    while (!arrived)
        MPI_Parrived(requests[1], 0, &arrived);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void test_shorter_message_ends_inside_an_element(void)
{
    MPI_Datatype pair;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    int received[6] = {0};
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Psend_init((int[]){1, 2, 3}, 3, 1, MPI_INT, 0, 5, MPI_COMM_SELF, MPI_INFO_NULL,
                   &requests[0]);
    MPI_Precv_init(received, 3, 1, pair, 0, 5, MPI_COMM_SELF, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pready_range(0, 2, requests[0]);
    EXPECT_CLASS(MPI_Waitall(2, requests, statuses), MPI_SUCCESS);
    int count;
    MPI_Get_count(&statuses[1], MPI_INT, &count);
    EXPECT_EQUAL(count, 3);
    EXPECT(memcmp(received, (int[6]){1, 2, 3}, sizeof received) == 0);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Type_free(&pair);
}

static void test_unstarted_pair_and_mistakes(void)
{
    MPI_Request send;
    MPI_Request receive;
    MPI_Precv_init(incoming, 1, 1, MPI_INT, previous, 5, MPI_COMM_WORLD, MPI_INFO_NULL, &receive);
    MPI_Request_free(&receive);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Psend_init_c(outgoing, 1, 1, MPI_INT, next, 5, MPI_COMM_WORLD, MPI_INFO_NULL, &send);
    MPI_Request_free(&send);

    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Psend_init(outgoing, 2, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_SELF, MPI_INFO_NULL, &send);
    EXPECT_CLASS(MPI_Pready(0, send), MPI_ERR_REQUEST);
    MPI_Start(&send);
    EXPECT_CLASS(MPI_Pready(2, send), MPI_ERR_ARG);
    MPI_Pready(0, send);
    EXPECT_CLASS(MPI_Pready(0, send), MPI_ERR_ARG);
    MPI_Pready(1, send);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    MPI_Request_free(&send);
}

int main(void)
{
    job_start();
    next = (world_rank + 1) % world_size;
    previous = (world_rank + world_size - 1) % world_size;
    test_unstarted_pair_and_mistakes();
    test_empty_partitions_wait_for_their_sender();
    test_shorter_message_ends_inside_an_element();
    test_cut(1, 1);
    test_cut(SEND_PARTITIONS, 1);
    test_cut(7, 1);
    test_cut(3, 4); /* a sender's partition ends inside an element */
    return job_finish();
}
