/* What a rank learns about its peers follows who is near and who is active, at any size of job.
 *
 * Ranks: 8 32 128 with RINGMPI_CACHE_DOMAINS=2
 */
#include "test/jobs/p2p/counters.h"

enum { BULK_BYTES = 4096, BULK_MESSAGES = 256, SHORTEST_TRIAL_INTERVAL = 32 };
enum { SHORT_BYTES = 400, ACTIVE_SENDERS = 3 };

static char data[BULK_BYTES];

/* Rank 0 deals the same number of messages to the other ranks of one half. */
static void deal_to_half(int half, const char *learning, const char *untouched)
{
    struct counter trials = counter_start(learning);
    struct counter other_trials = counter_start(untouched);
    for (int message = 0; message < BULK_MESSAGES; message++) {
        int to = half * world_size / 2 + 1 + message % (world_size / 2 - 1);
        if (world_rank == 0)
            MPI_Send(data, BULK_BYTES, MPI_BYTE, to, 0, MPI_COMM_WORLD);
        else if (world_rank == to)
            MPI_Recv(data, BULK_BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    unsigned long long count = counter_finish(trials);
    EXPECT_EQUAL(count > 0, world_rank == 0);
    EXPECT(count <= BULK_MESSAGES / SHORTEST_TRIAL_INTERVAL);
    EXPECT_EQUAL(counter_finish(other_trials), 0);
}

/* Returns how many of this rank's packets rank 0 had to be told about. */
static unsigned long long report_to_root(int first, int senders, int rounds)
{
    struct counter unwatched = counter_start("unwatched_packets");
    bool is_sender = world_rank >= first && world_rank < first + senders;
    for (int i = 0; is_sender && i < rounds; i++)
        MPI_Ssend(data, SHORT_BYTES, MPI_BYTE, 0, first, MPI_COMM_WORLD);
    for (int i = 0; world_rank == 0 && i < senders * rounds; i++)
        MPI_Recv(data, SHORT_BYTES, MPI_BYTE, MPI_ANY_SOURCE, first, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    unsigned long long count = counter_finish(unwatched);
    MPI_Barrier(MPI_COMM_WORLD);
    return is_sender ? count : 0;
}

int main(void)
{
    job_start();
    deal_to_half(0, "near_store_trials", "far_store_trials");
    deal_to_half(1, "far_store_trials", "near_store_trials");

    /* The early senders take all places, and then fall silent. */
    int first_late = world_size - ACTIVE_SENDERS;
    report_to_root(1, first_late - 1, 40);
    report_to_root(first_late, ACTIVE_SENDERS, 1500);
    EXPECT_EQUAL(report_to_root(first_late, ACTIVE_SENDERS, 100), 0);
    /* Those who lost their places are heard all the same. */
    report_to_root(1, first_late - 1, 2);
    return job_finish();
}
