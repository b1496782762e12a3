/* Exchanges between MPI_Alloc_mem buffers, which sender and receiver copy together.
 *
 * Ranks: 2 3 6
 */
#include "test/jobs/job.h"

#include <unistd.h>

enum { ROUNDS = 60, MESSAGES = 4, SHORTEST = 16 << 10, LONGEST = 600 << 10 };

static char *sent[MESSAGES];
static char *received[MESSAGES];

static int neighbor(int message, int direction)
{
    int step = message % 2 ? direction : -direction;
    return (world_rank + world_size + step) % world_size;
}

/* A rank that steps out of MPI leaves its half-done copies to the other side. */
static void complete_with_pauses(MPI_Request *requests, uint64_t *own_seed)
{
    int is_done = false;
    for (int poll = random_below(own_seed, 4); poll > 0; poll--) {
        MPI_Testall(2 * MESSAGES, requests, &is_done, MPI_STATUSES_IGNORE);
        usleep(random_below(own_seed, 300));
    }
    MPI_Waitall(2 * MESSAGES, requests, MPI_STATUSES_IGNORE);
}

static void exchange(int bytes, int round, uint64_t *own_seed)
{
    MPI_Request requests[2 * MESSAGES];
    for (int message = 0; message < MESSAGES; message++) {
        fill_pattern(sent[message], bytes, round + message + world_rank);
        received[message][bytes] = 'x';
        MPI_Irecv(received[message], bytes + 1, MPI_BYTE, neighbor(message, -1), message,
                  MPI_COMM_WORLD, &requests[message]);
        MPI_Isend(sent[message], bytes, MPI_BYTE, neighbor(message, 1), message, MPI_COMM_WORLD,
                  &requests[MESSAGES + message]);
    }
    complete_with_pauses(requests, own_seed);
    for (int message = 0; message < MESSAGES; message++) {
        memset(sent[message], 0, bytes);
        EXPECT(has_pattern(received[message], bytes, round + message + neighbor(message, -1)));
        EXPECT_EQUAL(received[message][bytes], 'x');
    }
}

int main(void)
{
    job_start();
    for (int message = 0; message < MESSAGES; message++) {
        MPI_Alloc_mem(LONGEST, MPI_INFO_NULL, &sent[message]);
        MPI_Alloc_mem(LONGEST, MPI_INFO_NULL, &received[message]);
    }
    uint64_t common_seed = 1;
    uint64_t own_seed = 2 + world_rank;
    for (int round = 0; round < ROUNDS; round++)
        exchange(SHORTEST + random_below(&common_seed, LONGEST - SHORTEST), round, &own_seed);
    for (int message = 0; message < MESSAGES; message++) {
        MPI_Free_mem(sent[message]);
        MPI_Free_mem(received[message]);
    }
    return job_finish();
}
