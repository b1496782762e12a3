/* Mistakes that only Open MPI accepts give the right result through its ABI, and else an error.
 * Ranks: 3
 */
#include "test/jobs/job.h"

#define WORLD MPI_COMM_WORLD

enum { RANKS = 3, LONG_COUNT = 30000 };

static int values[RANKS * LONG_COUNT];

static bool passes(int outcome)
{
    EXPECT_EQUAL(outcome == MPI_SUCCESS, IS_OPENMPI_ABI);
    return IS_OPENMPI_ABI;
}

static void fill(int count)
{
    for (int i = 0; i < RANKS * count; i++)
        values[i] = 10 * world_rank + i / count;
}

static void test_aliases(int count)
{
    int last = RANKS * count - 1, own = world_rank * count;
    fill(count);
    if (passes(MPI_Allreduce(values, values, RANKS * count, MPI_INT, MPI_SUM, WORLD)))
        EXPECT_EQUAL(values[last], 36);
    fill(count);
    if (passes(MPI_Scan(values, values, RANKS * count, MPI_INT, MPI_SUM, WORLD)))
        EXPECT_EQUAL(values[last], (world_rank + 1) * (5 * world_rank + 2));
    fill(count);
    if (passes(MPI_Reduce_scatter_block(values, values, count, MPI_INT, MPI_SUM, WORLD)))
        EXPECT_EQUAL(values[count - 1], 30 + RANKS * world_rank);
    fill(count);
    if (passes(MPI_Allgather(&values[own], count, MPI_INT, values, count, MPI_INT, WORLD)))
        EXPECT(values[0] == 0 && values[last] == 22);
    fill(count);
    if (passes(MPI_Alltoall(values, count, MPI_INT, values, count, MPI_INT, WORLD)))
        EXPECT(values[0] == world_rank && values[last] == 20 + world_rank);
}

static void test_short_broadcast(void)
{
    int pair[] = {world_rank + 7, -1};
    int outcome = MPI_Bcast(pair, world_rank == 0 ? 1 : 2, MPI_INT, 0, WORLD);
    if (world_rank > 0 && passes(outcome))
        EXPECT(pair[0] == 7 && pair[1] == -1);
}

static void test_datatypes(void)
{
    unsigned char byte = 100;
    if (passes(MPI_Allreduce(MPI_IN_PLACE, &byte, 1, MPI_BYTE, MPI_SUM, WORLD)))
        EXPECT_EQUAL(byte, 300 % 256);

    int spaced[] = {1, 2, 3}, pair[2];
    MPI_Datatype every_other;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &every_other);
    if (passes(MPI_Allgather(spaced, 2, every_other, pair, 2, MPI_INT, MPI_COMM_SELF)))
        EXPECT(pair[0] == 1 && pair[1] == 3);
    MPI_Type_free(&every_other);
}

static void test_buffered_send_without_a_buffer(void)
{
    int value = -1;
    if (!passes(MPI_Bsend(&world_rank, 1, MPI_INT, world_rank, 0, WORLD)))
        return;
    MPI_Recv(&value, 1, MPI_INT, world_rank, 0, WORLD, MPI_STATUS_IGNORE);
    EXPECT_EQUAL(value, world_rank);
}

static void test_window_without_its_last_fence(void)
{
    int cell = -1;
    MPI_Win win;
    MPI_Win_create(&cell, sizeof cell, sizeof cell, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Win_fence(0, win);
    MPI_Put(&world_rank, 1, MPI_INT, (world_rank + 1) % RANKS, 0, 1, MPI_INT, win);
    if (!passes(MPI_Win_free(&win))) {
        MPI_Win_fence(0, win);
        MPI_Win_free(&win);
    }
    EXPECT_EQUAL(cell, (world_rank + RANKS - 1) % RANKS);
}

int main(void)
{
    job_start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    for (int round = 0; round < 2; round++) { /* the second has a board */
        test_aliases(LONG_COUNT);
        test_aliases(1);
    }
    test_short_broadcast();
    test_datatypes();
    test_buffered_send_without_a_buffer();
    test_window_without_its_last_fence();
    return job_finish();
}
