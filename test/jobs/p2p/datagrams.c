/* In a large job a pair starts with datagrams, and goes over to a ring. Order holds throughout.
 *
 * Ranks: 34
 */
#include "test/jobs/job.h"

enum { TALKERS = 3, MESSAGES = 120, LONGEST = 70000 };

static int length_of(int message, int sender)
{
    static const int lengths[] = {0, 8, 24, 25, 700, 1024, 1025, 9000};
    return message % 29 == sender % 29 ? LONGEST : lengths[(message + sender) % LENGTH(lengths)];
}

/* Every pair exchanges two messages, and those with a talker go on. */
static int count_between(int rank, int other)
{
    return rank < TALKERS || other < TALKERS ? MESSAGES : 2;
}

static void cancel_a_send_to_self(void)
{
    MPI_Request request;
    MPI_Status status;
    int cancelled;
    MPI_Issend(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    EXPECT(cancelled);
}

int main(void)
{
    static char sent[LONGEST], received[LONGEST];
    job_start();
    fill_pattern(sent, LONGEST, world_rank);
    cancel_a_send_to_self();

    MPI_Request *requests = job_allocate((size_t)world_size * MESSAGES * sizeof *requests);
    int count = 0;
    for (int message = 0; message < MESSAGES; message++)
        for (int to = 0; to < world_size; to++)
            if (message < count_between(world_rank, to))
                (message % 7 == 1 ? MPI_Issend : MPI_Isend)(sent, length_of(message, world_rank),
                                                            MPI_BYTE, to, message, MPI_COMM_WORLD,
                                                            &requests[count++]);

    int *next = job_allocate((size_t)world_size * sizeof *next);
    for (int i = 0; i < count; i++) {
        MPI_Status status;
        int bytes;
        MPI_Recv(received, LONGEST, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_BYTE, &bytes);
        EXPECT_EQUAL(status.MPI_TAG, next[status.MPI_SOURCE]++);
        EXPECT_EQUAL(bytes, length_of(status.MPI_TAG, status.MPI_SOURCE));
        EXPECT(has_pattern(received, (size_t)bytes, status.MPI_SOURCE));
    }
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    free(next);
    free(requests);
    return job_finish();
}
