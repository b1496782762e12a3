/* Counters, locks and accumulates that all ranks fight over, on every kind of window.
 *
 * Ranks: 2 5 16
 */
#include "test/jobs/rma/windows.h"

#include <stddef.h>

enum { TURNS = 400, ARRAY = 9000, NOBODY = -1 };

/* What each rank exposes. */
struct exposed {
    long counter;
    long tail, next, granted; /* the queue lock; ranks are stored plus one */
    long stop;
    long array[ARRAY];
};

static struct window window;
static struct exposed *mine;
static int turns;

#define AT(rank, member) (window.starts[rank] + (MPI_Aint)offsetof(struct exposed, member))

static long fetch_and(MPI_Op op, long operand, int rank, MPI_Aint at)
{
    long old;
    MPI_Fetch_and_op(&operand, &old, MPI_LONG, rank, at, op, window.handle);
    MPI_Win_flush(rank, window.handle);
    return old;
}

static void expect_counter_and_reset(long expected)
{
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_EQUAL(mine->counter, world_rank == 0 ? expected : 0);
    mine->counter = 0;
    MPI_Barrier(MPI_COMM_WORLD);
}

static void counter_gives_each_number_once(void)
{
    long total = (long)turns * world_size;
    long sums[2] = {0, 0};
    MPI_Win_lock_all(0, window.handle);
    for (int i = 0; i < turns; i++) {
        long number = fetch_and(MPI_SUM, 1, 0, AT(0, counter));
        sums[0] += number;
        sums[1] += number * number;
    }
    MPI_Win_unlock_all(window.handle);
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQUAL(sums[0], total * (total - 1) / 2);
    EXPECT_EQUAL(sums[1], total * (total - 1) * (2 * total - 1) / 6);
    expect_counter_and_reset(total);
}

/* Loses updates unless the caller has the counter to itself. */
static void increment_in_two_steps(void)
{
    long value;
    MPI_Get(&value, 1, MPI_LONG, 0, AT(0, counter), 1, MPI_LONG, window.handle);
    MPI_Win_flush(0, window.handle);
    value++;
    MPI_Put(&value, 1, MPI_LONG, 0, AT(0, counter), 1, MPI_LONG, window.handle);
    MPI_Win_flush(0, window.handle);
}

static void exclusive_lock_excludes(void)
{
    for (int i = 0; i < turns; i++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.handle);
        increment_in_two_steps();
        MPI_Win_unlock(0, window.handle);

        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window.handle);
        long first = fetch_and(MPI_NO_OP, 0, 0, AT(0, counter));
        EXPECT_EQUAL(fetch_and(MPI_NO_OP, 0, 0, AT(0, counter)), first);
        MPI_Win_unlock(0, window.handle);
    }
    expect_counter_and_reset((long)turns * world_size);
}

/* A writer sets `tail` at its target, and clears it before it leaves. */
static void lock_all_excludes_every_writer(void)
{
    for (int i = 0; i < turns; i++) {
        int rank = (world_rank + i) % world_size;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window.handle);
        fetch_and(MPI_REPLACE, 1, rank, AT(rank, tail));
        EXPECT_EQUAL(fetch_and(MPI_REPLACE, 0, rank, AT(rank, tail)), 1);
        MPI_Win_unlock(rank, window.handle);

        MPI_Win_lock_all(0, window.handle);
        for (rank = 0; rank < world_size; rank++)
            EXPECT_EQUAL(fetch_and(MPI_NO_OP, 0, rank, AT(rank, tail)), 0);
        MPI_Win_unlock_all(window.handle);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Polls a word of this rank's own window until somebody sets it, and clears it. */
static long take_own(MPI_Aint at)
{
    long value;
    while ((value = fetch_and(MPI_REPLACE, 0, world_rank, at)) == 0)
        continue;
    return value;
}

/* The queue lock of Mellor-Crummey and Scott. */
static void queue_lock_excludes(void)
{
    long self = world_rank + 1;
    long nobody = 0;
    MPI_Win_lock_all(0, window.handle);
    for (int i = 0; i < turns; i++) {
        int before = (int)fetch_and(MPI_REPLACE, self, 0, AT(0, tail)) - 1;
        if (before != NOBODY) {
            fetch_and(MPI_REPLACE, self, before, AT(before, next));
            take_own(AT(world_rank, granted));
        }
        increment_in_two_steps();

        long tail;
        MPI_Compare_and_swap(&nobody, &self, &tail, MPI_LONG, 0, AT(0, tail), window.handle);
        MPI_Win_flush(0, window.handle);
        if (tail != self) {
            int next = (int)take_own(AT(world_rank, next)) - 1;
            fetch_and(MPI_REPLACE, 1, next, AT(next, granted));
        }
    }
    MPI_Win_unlock_all(window.handle);
    expect_counter_and_reset((long)turns * world_size);
}

/* The readers overlap without a break until the writer gets in. */
static void readers_do_not_starve_a_writer(void)
{
    for (long stop = false; !stop;) {
        bool writes = world_rank == world_size - 1;
        bool locks_all = !writes && world_rank % 2 == 0;
        if (locks_all)
            MPI_Win_lock_all(0, window.handle);
        else
            MPI_Win_lock(writes ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, window.handle);
        stop = fetch_and(writes ? MPI_SUM : MPI_NO_OP, 1, 0, AT(0, stop));
        locks_all ? MPI_Win_unlock_all(window.handle) : MPI_Win_unlock(0, window.handle);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_EQUAL(mine->stop, world_rank == 0 ? 2 : 0);
}

/* Each turn adds 1 to all elements, 1 to the even ones, and SINGLES to three chosen ones. */
static void single_and_whole_accumulates_race(void)
{
    enum { SINGLES = 8 };
    const int chosen[] = {0, ARRAY / 2 + 1, ARRAY - 1};
    static long ones[ARRAY];
    for (int i = 0; i < ARRAY; i++)
        ones[i] = 1;
    MPI_Datatype evens;
    MPI_Type_vector(ARRAY / 2, 1, 2, MPI_LONG, &evens);
    MPI_Type_commit(&evens);

    MPI_Win_lock_all(0, window.handle);
    for (int i = 0; i < turns; i++) {
        MPI_Accumulate(ones, ARRAY, MPI_LONG, 1, AT(1, array), ARRAY, MPI_LONG, MPI_SUM,
                       window.handle);
        for (int j = 0; j < SINGLES * LENGTH(chosen); j++)
            MPI_Accumulate(ones, 1, MPI_LONG, 1,
                           AT(1, array) + chosen[j % LENGTH(chosen)] * (MPI_Aint)sizeof(long), 1,
                           MPI_LONG, MPI_SUM, window.handle);
        MPI_Accumulate(ones, ARRAY / 2, MPI_LONG, 1, AT(1, array), 1, evens, MPI_SUM,
                       window.handle);
    }
    MPI_Win_unlock_all(window.handle);
    MPI_Type_free(&evens);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; world_rank == 1 && i < ARRAY; i++) {
        bool is_chosen = i == chosen[0] || i == chosen[1] || i == chosen[2];
        EXPECT_EQUAL(mine->array[i], (2 - i % 2 + is_chosen * SINGLES) * turns * world_size);
    }
}

int main(void)
{
    job_start();
    turns = TURNS / world_size;
    for (enum window_kind kind = 0; kind < WINDOW_KINDS; kind++) {
        window = window_open(kind, sizeof(struct exposed));
        mine = window.memory;
        counter_gives_each_number_once();
        exclusive_lock_excludes();
        lock_all_excludes_every_writer();
        queue_lock_excludes();
        readers_do_not_starve_a_writer();
        single_and_whole_accumulates_race();
        window_close(&window);
    }
    return job_finish();
}
