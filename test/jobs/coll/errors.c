/* Bad arguments get the standard's classes, and ranks that disagree on a size get an error and
 * can go on, on the board and off it.
 *
 * Ranks: 2 4
 */
#include "test/jobs/job.h"

enum { ROOM = 64, UNTOUCHED = -1 };

static int in[ROOM], out[ROOM];
static int ones[] = {1, 1, 1, 1}, starts[] = {0, 1, 2, 3}, bad_counts[] = {1, -1, 1, 1};

static void test_bad_arguments(MPI_Comm comm)
{
    MPI_Datatype loose, nulls[] = {MPI_INT, MPI_DATATYPE_NULL, MPI_INT, MPI_INT};
    MPI_Type_contiguous(2, MPI_INT, &loose);
    EXPECT_EQUAL(MPI_Bcast(in, 1, MPI_INT, world_size, comm), MPI_ERR_ROOT);
    EXPECT_EQUAL(MPI_Bcast(in, 1, MPI_INT, MPI_ROOT, comm), MPI_ERR_ROOT);
    EXPECT_EQUAL(MPI_Bcast(NULL, 1, MPI_INT, 0, comm), MPI_ERR_BUFFER);
    EXPECT_EQUAL(MPI_Bcast(MPI_IN_PLACE, 1, MPI_INT, 0, comm), MPI_ERR_BUFFER);
    EXPECT_EQUAL(MPI_Gather(in, -1, MPI_INT, out, 1, MPI_INT, 0, comm), MPI_ERR_COUNT);
    EXPECT_EQUAL(MPI_Scatter(in, 1, MPI_INT, out, 1, loose, 0, comm), MPI_ERR_TYPE);
    EXPECT_EQUAL(MPI_Allgather(in, 1, MPI_DATATYPE_NULL, out, 1, MPI_INT, comm), MPI_ERR_TYPE);
    EXPECT_EQUAL(MPI_Allgatherv(in, 1, MPI_INT, out, NULL, starts, MPI_INT, comm), MPI_ERR_ARG);
    EXPECT_EQUAL(MPI_Alltoallv(in, bad_counts, starts, MPI_INT, out, ones, starts, MPI_INT, comm),
                 MPI_ERR_COUNT);
    EXPECT_EQUAL(MPI_Alltoallv(NULL, ones, starts, MPI_INT, out, ones, starts, MPI_INT, comm),
                 MPI_ERR_BUFFER);
    EXPECT_EQUAL(MPI_Alltoallw(in, ones, starts, nulls, out, ones, starts, nulls, comm),
                 MPI_ERR_TYPE);
    EXPECT_EQUAL(MPI_Reduce_scatter(in, out, bad_counts, MPI_INT, MPI_SUM, comm), MPI_ERR_COUNT);
    EXPECT_EQUAL(MPI_Allreduce(in, out, 1, MPI_FLOAT, MPI_BAND, comm), MPI_ERR_OP);
    EXPECT_EQUAL(MPI_Allreduce(in, out, 1, MPI_INT, MPI_REPLACE, comm), MPI_ERR_OP);
    EXPECT_EQUAL(MPI_Allreduce(in, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, comm), MPI_ERR_BUFFER);
    EXPECT_EQUAL(MPI_Neighbor_allgather(in, 1, MPI_INT, out, 1, MPI_INT, comm), MPI_ERR_TOPOLOGY);
    MPI_Type_free(&loose);
}

static void test_aliases(MPI_Comm comm)
{
    int me = world_rank;
    EXPECT_EQUAL(MPI_Allreduce(in, in, 1, MPI_INT, MPI_SUM, comm), MPI_ERR_BUFFER);
    EXPECT_EQUAL(MPI_Reduce(in, in, 1, MPI_INT, MPI_SUM, me, comm), MPI_ERR_BUFFER);
    EXPECT_EQUAL(MPI_Scan(in, in, 1, MPI_INT, MPI_SUM, comm), MPI_ERR_BUFFER);
    EXPECT_EQUAL(MPI_Gather(&in[me], 1, MPI_INT, in, 1, MPI_INT, me, comm), MPI_ERR_BUFFER);
    EXPECT_EQUAL(MPI_Scatter(in, 1, MPI_INT, &in[me], 1, MPI_INT, me, comm), MPI_ERR_BUFFER);
    EXPECT_EQUAL(MPI_Allgather(&in[me], 1, MPI_INT, in, 1, MPI_INT, comm), MPI_ERR_BUFFER);
    EXPECT_EQUAL(MPI_Alltoall(in, 1, MPI_INT, in, 1, MPI_INT, comm), MPI_ERR_BUFFER);
    EXPECT_EQUAL(MPI_Allreduce(in, in, 0, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
}

static void test_bad_on_intercomm(void)
{
    MPI_Comm half, inter;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - world_rank % 2, 0, &inter);
    MPI_Comm_set_errhandler(inter, MPI_ERRORS_RETURN);
    EXPECT_EQUAL(MPI_Scan(in, out, 1, MPI_INT, MPI_SUM, inter), MPI_ERR_COMM);
    EXPECT_EQUAL(MPI_Allreduce(MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM, inter), MPI_ERR_BUFFER);

    int root = world_rank % 2 ? 0 : world_rank == 0 ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Datatype unused_by_bystanders = root == MPI_PROC_NULL ? MPI_BYTE : MPI_INT;
    EXPECT_EQUAL(MPI_Reduce(in, out, 1, unused_by_bystanders, MPI_SUM, root, inter), MPI_SUCCESS);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

static int bcast_mismatched(MPI_Comm comm, int sent, int expected)
{
    int *data = job_allocate(((size_t)sent + (size_t)expected + 1) * sizeof *data);
    data[expected] = world_rank == 0 ? 0 : UNTOUCHED;
    int outcome = MPI_Bcast(data, world_rank == 0 ? sent : expected, MPI_INT, 0, comm);
    EXPECT(world_rank == 0 || data[expected] == UNTOUCHED);
    free(data);
    return outcome;
}

static void test_mismatched_sizes(MPI_Comm comm)
{
    bool is_root = world_rank == 0;
    EXPECT_EQUAL(bcast_mismatched(comm, 1000000, 3), is_root ? MPI_SUCCESS : MPI_ERR_TRUNCATE);
    EXPECT_EQUAL(bcast_mismatched(comm, 1, 50000),
                 is_root || IS_OPENMPI_ABI ? MPI_SUCCESS : MPI_ERR_OTHER);

    out[world_size] = UNTOUCHED;
    EXPECT_EQUAL(MPI_Gather(in, is_root ? 1 : 20, MPI_INT, out, 1, MPI_INT, 0, comm),
                 is_root ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    EXPECT_EQUAL(out[world_size], UNTOUCHED);

    MPI_Request request;
    MPI_Ireduce(in, out, is_root ? 1 : 20, MPI_INT, MPI_SUM, 0, comm, &request);
    EXPECT_EQUAL(MPI_Wait(&request, MPI_STATUS_IGNORE), is_root ? MPI_ERR_TRUNCATE : MPI_SUCCESS);

    int one = 1, count = 0;
    MPI_Allreduce(&one, &count, 1, MPI_INT, MPI_SUM, comm);
    EXPECT_EQUAL(count, world_size);
}

/* Scratch for a result that no memory could hold. Nothing is read before that is noticed. */
static void test_lack_of_memory(MPI_Comm comm)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "ringmpi_scan_algorithm", "doubling");
    MPI_Comm_set_info(comm, info);
    MPI_Info_free(&info);
    if (!getenv("ASAN_OPTIONS") && !getenv("TSAN_OPTIONS"))
        EXPECT_EQUAL(MPI_Scan_c(in, out, (MPI_Count)1 << 58, MPI_INT, MPI_SUM, comm),
                     MPI_ERR_NO_MEM);
}

int main(void)
{
    job_start();
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    test_bad_arguments(comm);
    for (int round = 0; round < 3; round++)
        test_mismatched_sizes(comm);
    if (!IS_OPENMPI_ABI)
        test_aliases(comm);
    test_lack_of_memory(comm);
    test_bad_on_intercomm();
    MPI_Comm_free(&comm);
    return job_finish();
}
