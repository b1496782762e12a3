/* Collectives with counts and displacements above 2^31, on two ranks. */
#include "test/jobs/job.h"

#define BYTES (((MPI_Count)1 << 31) + 4096)
#define WORDS ((size_t)BYTES / sizeof(uint64_t))

enum { CALLS_FOR_A_BOARD = 8 };

static uint64_t *data;

static void fill(uint64_t factor)
{
    for (size_t i = 0; i < WORDS; i++)
        data[i] = factor * i;
}

static void expect_words(size_t first, size_t end, uint64_t factor, size_t shift)
{
    for (size_t i = first; i < end; i++)
        if (data[i] != factor * (i + shift))
            EXPECT_EQUAL(data[i], factor * (i + shift));
}

static void test_broadcast_and_reductions(void)
{
    fill(world_rank ? 3 : 0);
    MPI_Bcast_c(data, BYTES, MPI_BYTE, 1, MPI_COMM_WORLD);
    expect_words(0, WORDS, 3, 0);

    MPI_Request request;
    MPI_Iallreduce_c(MPI_IN_PLACE, data, WORDS, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_words(0, WORDS, 6, 0);

    MPI_Reduce_c(world_rank ? data : MPI_IN_PLACE, data, BYTES, MPI_UINT8_T, MPI_BXOR, 0,
                 MPI_COMM_WORLD);
    expect_words(0, WORDS, world_rank ? 6 : 0, 0);
}

/* Rank 0 has all but the last word. */
static void test_displacement(void)
{
    fill((uint64_t)world_rank + 1);
    MPI_Count counts[] = {BYTES - 8, 8};
    MPI_Aint starts[] = {0, BYTES - 8};
    MPI_Allgatherv_c(MPI_IN_PLACE, 0, MPI_BYTE, data, counts, starts, MPI_BYTE, MPI_COMM_WORLD);
    expect_words(0, WORDS - 1, 1, 0);
    expect_words(WORDS - 1, WORDS, 2, 0);
}

static void test_exchange(void)
{
    fill((uint64_t)world_rank + 1);
    MPI_Alltoall_c(MPI_IN_PLACE, 0, MPI_BYTE, data, BYTES / 2, MPI_BYTE, MPI_COMM_WORLD);
    size_t start = (size_t)world_rank * WORDS / 2;
    expect_words(0, WORDS / 2, 1, start);
    expect_words(WORDS / 2, WORDS, 2, start - WORDS / 2);
}

int main(void)
{
    job_start();
    data = job_allocate(BYTES);
    /* The first round runs as schedules, and the second on the board. */
    for (int round = 0; round < 2; round++) {
        test_broadcast_and_reductions();
        test_displacement();
        test_exchange();
        for (int i = 0; i < CALLS_FOR_A_BOARD; i++)
            MPI_Barrier(MPI_COMM_WORLD);
    }
    free(data);
    return job_finish();
}
