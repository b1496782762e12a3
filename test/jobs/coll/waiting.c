/* Whom a rank waits for in a collective depends on the call, and never on how many came before.
 * A rank that waits for the wrong one ends in a deadlock report.
 *
 * Ranks: 2 3
 * Ranks: 5 with RINGMPI_CORES=64
 */
#include "test/jobs/job.h"

#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { MOST_RANKS = 5, LONGEST_UNAWAITED = 16384, LONG_BLOCK = 30000, WARM_UP = 8 };
enum kind { BCAST, STRIDED_BCAST, SCATTER, GATHER, REDUCE, KIND_COUNT };

static int one[2 * LONG_BLOCK], all[MOST_RANKS * LONG_BLOCK];

static void fill(int *values, int count, int seed)
{
    for (int i = 0; i < count; i++)
        values[i] = seed + i;
}

static void expect_filled(const int *values, int count, int seed, int step)
{
    for (int i = 0; i < count; i++)
        EXPECT_EQUAL(values[i], seed + i * step);
}

static void strided_bcast(MPI_Comm comm, int count, int seed)
{
    MPI_Datatype strided;
    MPI_Type_vector(count, 1, 2, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    fill(one, 2 * count, world_rank == 0 ? seed : -1);
    MPI_Bcast(one, world_rank == 0 ? 1 : count, world_rank == 0 ? strided : MPI_INT, 0, comm);
    expect_filled(one, count, seed, world_rank == 0 ? 1 : 2);
    MPI_Type_free(&strided);
}

/* Rank 0 is the root. */
static void call(enum kind kind, MPI_Comm comm, int count, int seed)
{
    int total = world_size * count, own_seed = seed + world_rank * count;
    if (kind == BCAST) {
        fill(one, count, world_rank == 0 ? seed : -1);
        MPI_Bcast(one, count, MPI_INT, 0, comm);
        expect_filled(one, count, seed, 1);
    } else if (kind == STRIDED_BCAST) {
        strided_bcast(comm, count, seed);
    } else if (kind == SCATTER) {
        fill(all, world_rank == 0 ? total : 0, seed);
        MPI_Scatter(all, count, MPI_INT, one, count, MPI_INT, 0, comm);
        expect_filled(one, count, own_seed, 1);
    } else if (kind == GATHER) {
        fill(one, count, own_seed);
        MPI_Gather(one, count, MPI_INT, all, count, MPI_INT, 0, comm);
        expect_filled(all, world_rank == 0 ? total : 0, seed, 1);
    } else {
        fill(one, count, seed);
        MPI_Reduce(one, all, count, MPI_INT, MPI_SUM, 0, comm);
        expect_filled(all, world_rank == 0 ? count : 0, world_size * seed, world_size);
    }
}

static bool flows_to_root(enum kind kind)
{
    return kind == GATHER || kind == REDUCE;
}

/* The ranks take turns, those that give data first, and each makes all its calls in its turn. Among
 * the others the highest goes first, so none can count on a rank that would forward to it. */
static void take_turns(enum kind kind, MPI_Comm comm, int count, int calls)
{
    int last = flows_to_root(kind) ? 0 : 1, first = flows_to_root(kind) ? world_size - 1 : 0;
    if (world_rank != first)
        MPI_Recv(NULL, 0, MPI_INT, (world_rank + 1) % world_size, 0, WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < calls; i++)
        call(kind, comm, count, i);
    if (world_rank != last)
        MPI_Send(NULL, 0, MPI_INT, (world_rank + world_size - 1) % world_size, 0, WORLD);
}

static void test_givers_run_ahead(void)
{
    static const struct {
        int count, calls;
    } runs[] = {{1, 1000}, {200, 200}, {LONGEST_UNAWAITED, 50}};
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    for (int run = 0; run < LENGTH(runs); run++)
        for (enum kind kind = 0; kind < KIND_COUNT; kind++)
            /* With cores to spare, all ranks share the work of a longer reduction. */
            if (kind != REDUCE || world_size == 2 || runs[run].count < 1024)
                take_turns(kind, comm, runs[run].count, runs[run].calls);
    MPI_Comm_free(&comm);
}

/* MPI_Wtime is the same clock on all ranks. */
static void expect_long_blocks_to_wait_for_all(MPI_Comm comm)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (world_rank == world_size - 1)
            usleep(2000);
        double entered = MPI_Wtime();
        call(kind, comm, LONG_BLOCK, 0);
        double left = MPI_Wtime();
        MPI_Allreduce(MPI_IN_PLACE, &entered, 1, MPI_DOUBLE, MPI_MAX, WORLD);
        EXPECT(left >= entered);
    }
}

/* The last communicator is too new to have a board, on two ranks. */
static void test_with_and_without_a_board(void)
{
    MPI_Comm comms[KIND_COUNT + 1];
    for (int i = 0; i < LENGTH(comms); i++)
        MPI_Comm_dup(WORLD, &comms[i]);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        take_turns(kind, comms[kind], 1, WARM_UP);
    expect_long_blocks_to_wait_for_all(comms[0]);
    expect_long_blocks_to_wait_for_all(comms[KIND_COUNT]);
    for (int i = 0; i < LENGTH(comms); i++)
        MPI_Comm_free(&comms[i]);
}

/* The last rank stays away until all others have their data, which leaves the barriers open. */
static void test_requests_overtake(void)
{
    enum { CALLS = 100 };
    MPI_Request barriers[CALLS];
    bool is_last = world_rank == world_size - 1;
    for (int i = 0; i < WARM_UP; i++)
        MPI_Barrier(WORLD);
    for (int others = 1; is_last && others < world_size; others++)
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < CALLS; i++) {
        int value = world_rank == 0 ? i : -1;
        MPI_Request request;
        MPI_Ibarrier(WORLD, &barriers[i]);
        MPI_Ibcast(&value, 1, MPI_INT, 0, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        EXPECT_EQUAL(value, i);
    }
    if (!is_last)
        MPI_Send(NULL, 0, MPI_INT, world_size - 1, 1, WORLD);
    MPI_Waitall(CALLS, barriers, MPI_STATUSES_IGNORE);
}

/* The root starts a broadcast, and makes no MPI call until the others have its data. */
static void test_giver_stays_away(void)
{
    _Atomic int *done;
    MPI_Win win;
    MPI_Aint bytes;
    int unit;
    MPI_Win_allocate_shared(sizeof *done, 1, MPI_INFO_NULL, WORLD, &done, &win);
    *done = 0;
    MPI_Win_shared_query(win, 0, &bytes, &unit, &done);
    MPI_Barrier(WORLD);
    for (int i = 1; i <= WARM_UP; i++) {
        MPI_Request request;
        fill(one, LONGEST_UNAWAITED, world_rank == 0 ? i : -1);
        MPI_Ibcast(one, LONGEST_UNAWAITED, MPI_INT, 0, WORLD, &request);
        while (world_rank == 0 && *done < i * (world_size - 1))
            usleep(100);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        expect_filled(one, LONGEST_UNAWAITED, i, 1);
        *done += world_rank != 0;
    }
    MPI_Win_free(&win);
}

int main(void)
{
    job_start();
    test_givers_run_ahead();
    test_with_and_without_a_board();
    test_requests_overtake();
    test_giver_stays_away();
    return job_finish();
}
