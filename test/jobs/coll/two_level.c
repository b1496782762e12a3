/* On a machine with several caches, the built-in choice has two levels, which follow the caches.
 *
 * Ranks: 20 with RINGMPI_CACHE_DOMAINS=4 RINGMPI_CORES=64
 */
#include "counter.h"

enum { RANKS = 20, RANKS_PER_CACHE = 5, UNGUIDED_TEAM = 8 };

/* A new communicator has no board yet, so this call sends a message to each of a rank's readers. */
static int readers_in_bcast(MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    int value = rank == 0 ? 42 : 0;
    MPI_Request request;
    struct counter counter = counter_start("short_messages", MPI_T_PVAR_CLASS_COUNTER);
    MPI_Ibcast(&value, 1, MPI_INT, 0, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQUAL(value, 42);
    return (int)counter_stop(counter);
}

static void expect_teams(MPI_Comm comm, int length)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    int members = (rank + length <= RANKS ? length : RANKS - rank) - 1;
    int other_leaders = rank == 0 ? (RANKS - 1) / length : 0;
    EXPECT_EQUAL(readers_in_bcast(comm), rank % length == 0 ? members + other_leaders : 0);
}

static double total(int first, int count)
{
    if (count == 1)
        return 1.0 / (first + 1);
    int left = 1;
    while (2 * left < count)
        left *= 2;
    return total(first, left) + total(first + left, count - left);
}

/* More calls than a board has slots. */
static void try_the_others(MPI_Comm comm)
{
    int rank, all[RANKS];
    MPI_Comm_rank(comm, &rank);
    for (int root = 0; root < RANKS; root++) {
        double mine = total(rank, 1), sum = 0;
        MPI_Reduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, root, comm);
        MPI_Bcast(&sum, 1, MPI_DOUBLE, root, comm);
        MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_DOUBLE, MPI_SUM, comm);
        EXPECT(sum == total(0, RANKS) && mine == sum);

        MPI_Allgather(&(int){rank + root}, 1, MPI_INT, all, 1, MPI_INT, comm);
        for (int i = 0; i < RANKS; i++)
            EXPECT_EQUAL(all[i], i + root);

        double entered = MPI_Wtime();
        MPI_Barrier(comm);
        double left = MPI_Wtime();
        MPI_Allreduce(MPI_IN_PLACE, &entered, 1, MPI_DOUBLE, MPI_MAX, comm);
        EXPECT(left >= entered);
    }
}

static void test_order(int key, int team_length)
{
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, key, &comm);
    expect_teams(comm, team_length);
    try_the_others(comm);
    MPI_Comm_free(&comm);
}

int main(void)
{
    job_start();
    test_order(world_rank, RANKS_PER_CACHE);
    test_order(-world_rank, RANKS_PER_CACHE);
    /* No two neighbours are near here. The first and the last rank keep their numbers, and must not
     * take their schedules from the first communicator. */
    test_order(world_rank % RANKS_PER_CACHE, UNGUIDED_TEAM);
    return job_finish();
}
