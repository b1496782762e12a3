/* The constructors of intracommunicators, and names and hints.
 * Ranks: 1 2 5
 */
#include "test/jobs/comm/support.h"

#include <sched.h>

static int compare(MPI_Comm first, MPI_Comm second)
{
    int result;
    MPI_Comm_compare(first, second, &result);
    return result;
}

static int count_of_my_parity(void)
{
    return (world_size + 1 - world_rank % 2) / 2;
}

/* Equal envelopes on each communicator, received in the opposite order. */
static void expect_separate_traffic(const MPI_Comm *comms, int count)
{
    int next = (world_rank + 1) % world_size;
    for (int i = 0; i < count; i++)
        MPI_Send(&i, 1, MPI_INT, next, 0, comms[i]);
    for (int i = count - 1; i >= 0; i--) {
        int value;
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i], MPI_STATUS_IGNORE);
        EXPECT_EQUAL(value, i);
    }
}

static void expect_hint(MPI_Comm comm, const char *expected)
{
    MPI_Info info;
    MPI_Comm_get_info(comm, &info);
    expect_info(info, "mpi_assert_no_any_tag", "false");
    expect_info(info, "mpi_assert_exact_length", expected);
    MPI_Info_free(&info);
}

static void test_congruent_ones(void)
{
    MPI_Comm comms[10] = {MPI_COMM_WORLD};
    MPI_Request requests[2];
    MPI_Group group;
    MPI_Info info = info_with("mpi_assert_exact_length", " True ");
    MPI_Comm_group(MPI_COMM_WORLD, &group);
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comms[1]);
    MPI_Comm_dup(comms[1], &comms[2]);
    MPI_Comm_idup(MPI_COMM_WORLD, &comms[3], &requests[0]);
    MPI_Comm_idup_with_info(MPI_COMM_WORLD, info, &comms[4], &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Comm_split(MPI_COMM_WORLD, 1, 0, &comms[5]);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comms[6]);
    MPI_Comm_create(MPI_COMM_WORLD, group, &comms[7]);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comms[8]);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comms[9]);
    expect_separate_traffic(comms, LENGTH(comms));

    expect_hint(comms[1], "true");
    expect_hint(comms[2], "false");
    expect_hint(comms[4], "true");
    MPI_Comm_set_info(comms[2], info);
    expect_hint(comms[2], "true");
    EXPECT_EQUAL(compare(MPI_COMM_WORLD, MPI_COMM_WORLD), MPI_IDENT);
    for (int i = 1; i < LENGTH(comms); i++) {
        EXPECT_EQUAL(compare(MPI_COMM_WORLD, comms[i]), MPI_CONGRUENT);
        MPI_Comm_free(&comms[i]);
        EXPECT(comms[i] == MPI_COMM_NULL);
    }
    MPI_Group_free(&group);
    MPI_Info_free(&info);
}

static void test_split(void)
{
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, world_rank ? -world_rank : INT32_MAX, &comm);
    expect_peers(comm, world_size - 1, -1, world_size);
    EXPECT_EQUAL(compare(comm, MPI_COMM_WORLD), world_size > 1 ? MPI_SIMILAR : MPI_CONGRUENT);
    MPI_Comm_free(&comm);

    MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2 ? MPI_UNDEFINED : 7, 0, &comm);
    EXPECT_EQUAL(comm == MPI_COMM_NULL, world_rank % 2);
    if (comm != MPI_COMM_NULL) {
        expect_peers(comm, 0, 2, count_of_my_parity());
        EXPECT_EQUAL(compare(comm, MPI_COMM_WORLD), world_size > 1 ? MPI_UNEQUAL : MPI_CONGRUENT);
        MPI_Comm_free(&comm);
    }
}

static void test_create_from_disjoint_groups(void)
{
    MPI_Group world;
    MPI_Group half;
    MPI_Comm comm;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_range_incl(world, 1, (int[][3]){{world_rank % 2, world_size - 1, 2}}, &half);
    MPI_Comm_create(MPI_COMM_WORLD, half, &comm);
    expect_peers(comm, world_rank % 2, 2, count_of_my_parity());
    MPI_Comm_free(&comm);
    if (world_rank % 2 == 0) {
        MPI_Comm_create_group(MPI_COMM_WORLD, half, 5, &comm);
        expect_peers(comm, 0, 2, count_of_my_parity());
        MPI_Comm_free(&comm);
    }
    MPI_Comm_create(MPI_COMM_WORLD, MPI_GROUP_EMPTY, &comm);
    EXPECT(comm == MPI_COMM_NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    if (world_size > 1)
        EXPECT_CLASS(MPI_Comm_create(MPI_COMM_SELF, world, &comm), MPI_ERR_GROUP);
    MPI_Group_free(&half);
    MPI_Group_free(&world);
}

/* Puts the ranks on the first two CPUs in turn, and returns how many of those there are. */
static int pin_to_alternate_cpus(void)
{
    cpu_set_t allowed;
    cpu_set_t one;
    sched_getaffinity(0, sizeof allowed, &allowed);
    int used = CPU_COUNT(&allowed) > 1 ? 2 : 1;
    CPU_ZERO(&one);
    for (int cpu = 0, seen = 0; CPU_COUNT(&one) == 0; cpu++)
        if (CPU_ISSET(cpu, &allowed) && seen++ == world_rank % used)
            CPU_SET(cpu, &one);
    EXPECT_EQUAL(sched_setaffinity(0, sizeof one, &one), 0);
    return used;
}

static void test_hardware_splits(void)
{
    int cpus = pin_to_alternate_cpus();
    MPI_Comm comm;
    MPI_Info info;
    MPI_Get_hw_resource_info(&info);
    expect_info(info, "hwloc://PU", "true");

    MPI_Info_set(info, "mpi_hw_resource_type", "hwloc://PU");
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, info, &comm);
    expect_peers(comm, world_rank % cpus, cpus, cpus == 2 ? count_of_my_parity() : world_size);
    MPI_Comm_free(&comm);

    MPI_Info_set(info, "mpi_hw_resource_type", "mpi_shared_memory");
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &comm);
    expect_peers(comm, 0, 1, world_size);
    MPI_Comm_free(&comm);

    MPI_Info_set(info, "mpi_hw_resource_type", "abacus");
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, info, &comm);
    EXPECT(comm == MPI_COMM_NULL);

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_UNGUIDED, 0, info, &comm);
    EXPECT_EQUAL(comm != MPI_COMM_NULL, cpus == 2 && world_size > 1);
    if (comm != MPI_COMM_NULL) {
        MPI_Comm guided;
        expect_peers(comm, world_rank % 2, 2, count_of_my_parity());
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, info, &guided);
        EXPECT_EQUAL(compare(comm, guided), MPI_CONGRUENT);
        MPI_Comm_free(&guided);
        MPI_Comm_free(&comm);
    }
    MPI_Info_free(&info);
}

static void expect_name(MPI_Comm comm, const char *expected)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Comm_get_name(comm, name, &length);
    EXPECT(strcmp(name, expected) == 0 && length == (int)strlen(expected));
}

static void test_names(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    expect_name(MPI_COMM_WORLD, "MPI_COMM_WORLD");
    expect_name(MPI_COMM_NULL, "MPI_COMM_NULL");
    expect_name(comm, "");
    MPI_Comm_set_name(comm, " rows %d  ");
    expect_name(comm, " rows %d");
    MPI_Comm_free(&comm);
}

static void test_free_with_pending_receive(void)
{
    MPI_Comm comm;
    MPI_Request request;
    int value = -1;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Irecv(&value, 1, MPI_INT, (world_rank + 1) % world_size, 0, comm, &request);
    MPI_Send(&world_rank, 1, MPI_INT, (world_rank + world_size - 1) % world_size, 0, comm);
    MPI_Comm stale = comm;
    MPI_Comm_free(&comm);
    EXPECT_CLASS(MPI_Comm_free(&stale), MPI_ERR_COMM);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQUAL(value, (world_rank + 1) % world_size);
}

static void test_mistakes(void)
{
    MPI_Comm comm = MPI_COMM_WORLD;
    int size;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Comm_free(&comm), MPI_ERR_COMM);
    EXPECT_CLASS(MPI_Comm_remote_size(MPI_COMM_WORLD, &size), MPI_ERR_COMM);
    EXPECT_CLASS(MPI_Comm_split_type(MPI_COMM_WORLD, 999, 0, MPI_INFO_NULL, &comm), MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Comm_split(MPI_COMM_WORLD, world_rank - 1, 0, &comm),
                 world_rank == 0 ? MPI_ERR_ARG : MPI_SUCCESS);
    if (world_rank > 0)
        MPI_Comm_free(&comm);
}

int main(void)
{
    job_start();
    test_congruent_ones();
    test_split();
    test_create_from_disjoint_groups();
    test_names();
    test_free_with_pending_receive();
    test_mistakes();
    test_hardware_splits();
    return job_finish();
}
