/* What the standard does not promise, but programs assume because MPICH and Open MPI both do it.
 * Ranks: 3
 */
#include "test/jobs/job.h"

#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { RANKS = 3, ROUNDS = 10 };

static void call_empty_collectives(void)
{
    const int zeros[RANKS] = {0};
    int in = 0, out = 0;
    MPI_Bcast(&in, 0, MPI_INT, 0, WORLD);
    MPI_Gather(&in, 0, MPI_INT, &out, 0, MPI_INT, 0, WORLD);
    MPI_Gatherv(&in, 0, MPI_INT, &out, zeros, zeros, MPI_INT, 0, WORLD);
    MPI_Scatter(&in, 0, MPI_INT, &out, 0, MPI_INT, 0, WORLD);
    MPI_Scatterv(&in, zeros, zeros, MPI_INT, &out, 0, MPI_INT, 0, WORLD);
    MPI_Allgather(&in, 0, MPI_INT, &out, 0, MPI_INT, WORLD);
    MPI_Allgatherv(&in, 0, MPI_INT, &out, zeros, zeros, MPI_INT, WORLD);
    MPI_Alltoall(&in, 0, MPI_INT, &out, 0, MPI_INT, WORLD);
    MPI_Reduce(&in, &out, 0, MPI_INT, MPI_SUM, 0, WORLD);
    MPI_Allreduce(&in, &out, 0, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter(&in, &out, zeros, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(&in, &out, 0, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(&in, &out, 0, MPI_INT, MPI_SUM, WORLD);
    MPI_Exscan(&in, &out, 0, MPI_INT, MPI_SUM, WORLD);
}

static void test_ranks_with_no_data_may_stay_away(void)
{
    const int counts[RANKS] = {1, 0, 1}, places[RANKS] = {0, 1, 1};
    for (int round = 0; round < ROUNDS; round++) {
        int both[2] = {0}, mine = round + world_rank, sum;
        if (world_rank == round % RANKS)
            call_empty_collectives();
        if (world_rank != 1) {
            MPI_Gatherv(&mine, 1, MPI_INT, both, counts, places, MPI_INT, 0, WORLD);
            mine = -1;
            MPI_Scatterv(both, counts, places, MPI_INT, &mine, 1, MPI_INT, 0, WORLD);
        }
        MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, WORLD);
        EXPECT_EQUAL(sum, RANKS * round + 3);
    }
}

/* Rank 0 is last in the barrier, so it has no need to look at its messages there. */
static void test_barrier_delivers_earlier_messages(void)
{
    enum { IN_THE_WAY = 200 };
    int value = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    if (world_rank == 0)
        MPI_Irecv(&value, 1, MPI_INT, 1, IN_THE_WAY, WORLD, &request);
    MPI_Barrier(WORLD);
    if (world_rank == 0)
        usleep(20 * 1000);
    for (int tag = 0; world_rank == 1 && tag <= IN_THE_WAY; tag++)
        MPI_Send(&tag, 1, MPI_INT, 0, tag, WORLD);
    MPI_Barrier(WORLD);
    if (world_rank > 0)
        return;
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQUAL(value, IN_THE_WAY);
    for (int tag = 0; tag < IN_THE_WAY; tag++)
        MPI_Recv(&value, 1, MPI_INT, 1, tag, WORLD, MPI_STATUS_IGNORE);
}

static void test_start_waits_for_post(void)
{
    int *cell;
    MPI_Win win;
    MPI_Group everyone;
    MPI_Comm_group(WORLD, &everyone);
    MPI_Win_allocate_shared(sizeof *cell, sizeof *cell, MPI_INFO_NULL, WORLD, &cell, &win);
    if (world_rank == 0)
        usleep(20 * 1000);
    *cell = 7;
    MPI_Win_post(everyone, 0, win);
    MPI_Win_start(everyone, 0, win);
    EXPECT_EQUAL(cell[-world_rank], 7);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    MPI_Win_free(&win);
    MPI_Group_free(&everyone);
}

static void test_waitall_sets_the_error_field(void)
{
    MPI_Request request;
    MPI_Status status = {.MPI_ERROR = -1};
    MPI_Ibarrier(WORLD, &request);
    MPI_Waitall(1, &request, &status);
    EXPECT_EQUAL(status.MPI_ERROR, MPI_SUCCESS);
}

int main(void)
{
    job_start();
    /* The clock starts with the job, which the time limit ends sooner than this. */
    EXPECT(MPI_Wtime() < 1000);
    test_ranks_with_no_data_may_stay_away();
    test_barrier_delivers_earlier_messages();
    test_start_waits_for_post();
    test_waitall_sets_the_error_field();
    return job_finish();
}
