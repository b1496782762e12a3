/* Collectives that overlap, run ahead of each other, or outgrow the board's streams.
 *
 * Ranks: 2 4
 * Ranks: 3 with RINGMPI_CORES=64 RINGMPI_BACKLOG_LIMIT=1M
 */
#include "test/jobs/job.h"

#include <unistd.h>

static int sum_of_ranks(void)
{
    return world_size * (world_size - 1) / 2;
}

/* They finish in any order, with a blocking call among them, after their types were freed. */
static void test_many_outstanding(void)
{
    enum { CALLS = 300 };
    static int values[CALLS][3];
    MPI_Request requests[CALLS];
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (int i = 0; i < CALLS; i++) {
        MPI_Datatype ends;
        MPI_Type_vector(2, 1, 2, MPI_INT, &ends);
        MPI_Type_commit(&ends);
        values[i][0] = values[i][2] = i + world_rank;
        if (i % 2)
            MPI_Ibcast(values[i], 1, ends, i % world_size, comm, &requests[i]);
        else
            MPI_Iallreduce(MPI_IN_PLACE, values[i], 3, MPI_INT, MPI_SUM, comm, &requests[i]);
        MPI_Type_free(&ends);
        if (i == CALLS / 3)
            MPI_Barrier(comm);
    }
    MPI_Comm_free(&comm);
    for (int turn = 0; turn < CALLS; turn++) {
        int i = world_rank % 2 ? turn : CALLS - 1 - turn;
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        EXPECT_EQUAL(values[i][2], i % 2 ? i + i % world_size : i * world_size + sum_of_ranks());
    }
}

static void test_persistent_in_any_order(void)
{
    int value = 0, results[2];
    MPI_Request requests[2];
    MPI_Allreduce_init(&value, &results[0], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL,
                       &requests[0]);
    MPI_Allreduce_init(&value, &results[1], 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, MPI_INFO_NULL,
                       &requests[1]);
    for (int round = 0; round < 5; round++) {
        value = round + world_rank;
        MPI_Start(&requests[world_rank % 2]);
        MPI_Start(&requests[1 - world_rank % 2]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        EXPECT_EQUAL(results[0], round * world_size + sum_of_ranks());
        EXPECT_EQUAL(results[1], round);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* A writer waits for a late reader, or sends it messages, or stops at the backlog limit. */
static void test_running_ahead(int bytes, int calls)
{
    unsigned char *data = job_allocate((size_t)bytes);
    if (world_rank == 1)
        usleep(30 * 1000);
    for (int i = 0; i < calls; i++) {
        if (world_rank == 0)
            fill_pattern(data, (size_t)bytes, i);
        MPI_Bcast(data, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
        EXPECT(has_pattern(data, (size_t)bytes, i));
    }
    free(data);
}

static void test_long_reduction(void)
{
    enum { COUNT = 1200007 };
    int *values = job_allocate(COUNT * sizeof *values);
    for (int i = 0; i < COUNT; i++)
        values[i] = i + world_rank;
    MPI_Allreduce(MPI_IN_PLACE, values, COUNT, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < COUNT; i++)
        EXPECT_EQUAL(values[i], i * world_size + sum_of_ranks());
    free(values);
}

/* Each rank's input and result may or may not be where the others can reach them. */
static void reduce_in_some_lent_buffers(int *lent, int *own, int count, int trial)
{
    uint64_t state = (uint64_t)trial * world_size + world_rank;
    bool is_all_lent = trial < 4, is_rooted = trial % 2, has_result = !is_rooted || world_rank == 1;
    bool in_place = trial / 2 % 2 && has_result;
    int *out = is_all_lent || random_below(&state, 3) ? lent : own;
    int *in = in_place ? out : (is_all_lent || random_below(&state, 3) ? lent : own) + count;
    for (int i = 0; i < count; i++)
        in[i] = trial + i + world_rank;
    const void *sendbuf = in_place ? MPI_IN_PLACE : in;
    if (is_rooted)
        MPI_Reduce(sendbuf, out, count, MPI_INT, MPI_SUM, 1, MPI_COMM_WORLD);
    else
        MPI_Allreduce(sendbuf, out, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < count && has_result; i++)
        EXPECT_EQUAL(out[i], (trial + i) * world_size + sum_of_ranks());
}

static void test_lent_buffers(void)
{
    enum { COUNT = 40009 };
    int *lent, *own = job_allocate(2 * sizeof(int[COUNT]));
    MPI_Alloc_mem(2 * sizeof(int[COUNT]), MPI_INFO_NULL, &lent);
    for (int trial = 0; trial < 40; trial++)
        reduce_in_some_lent_buffers(lent, own, COUNT, trial);
    MPI_Free_mem(lent);
    free(own);
}

/* Ranks come to have different numbers of boards, whose memory is then used again. */
static void test_many_communicators(void)
{
    MPI_Comm comms[40];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < LENGTH(comms); i++) {
            MPI_Comm_split(MPI_COMM_WORLD, i < 8 && world_rank > 1, -world_rank, &comms[i]);
            int size, count;
            MPI_Comm_size(comms[i], &size);
            for (int call = 0; call < 6; call++) {
                MPI_Allreduce(&call, &count, 1, MPI_INT, MPI_SUM, comms[i]);
                EXPECT_EQUAL(count, call * size);
            }
        }
        for (int i = 0; i < LENGTH(comms); i++)
            MPI_Comm_free(&comms[i]);
    }
}

/* Even ranks make the nonblocking call first. The boards are made in the middle of this. */
static void test_forms_are_ordered_apart(void)
{
    MPI_Comm comm, early = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    if (world_rank % 2 == 0)
        MPI_Comm_idup(MPI_COMM_WORLD, &early, &request);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    if (world_rank % 2 == 1)
        MPI_Comm_idup(MPI_COMM_WORLD, &early, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&early);

    for (int round = 0; round < 12; round++) {
        int sum = -1, most = -1, mine = round + world_rank;
        if (world_rank % 2 == 0)
            MPI_Iallreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
        MPI_Allreduce(&world_rank, &most, 1, MPI_INT, MPI_MAX, comm);
        if (world_rank % 2 == 1)
            MPI_Iallreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        EXPECT_EQUAL(most, world_size - 1);
        EXPECT_EQUAL(sum, round * world_size + sum_of_ranks());
    }
    MPI_Comm_free(&comm);
}

int main(void)
{
    job_start();
    test_many_outstanding();
    test_persistent_in_any_order();
    test_forms_are_ordered_apart();
    test_many_communicators();
    test_running_ahead(8, 200);
    test_running_ahead(3001, 800);
    test_running_ahead(3000001, 2);
    test_long_reduction();
    test_lent_buffers();
    return job_finish();
}
