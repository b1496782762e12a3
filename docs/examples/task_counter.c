/* Ranks share out uneven tasks with a counter in a window. No rank has to answer requests for
 * work, so rank 0, which holds the counter, takes tasks like any other.
 *
 *     mpicc task_counter.c -o task_counter && mpiexec -n 4 ./task_counter */
#include <mpi.h>
#include <stdio.h>

enum { TASKS = 100, NUMBERS_PER_TASK = 1000 };

/* The places in rank 0's window. */
enum { NEXT_TASK, PRIMES_FOUND, PLACES };

static long count_primes(long first, long end)
{
    long count = 0;
    for (long number = first < 2 ? 2 : first; number < end; number++) {
        long divisor = 2;
        while (divisor * divisor <= number && number % divisor != 0)
            divisor++;
        count += divisor * divisor > number;
    }
    return count;
}

static long take_task(MPI_Win win)
{
    const long one = 1;
    long task;
    MPI_Fetch_and_op(&one, &task, MPI_LONG, 0, NEXT_TASK, MPI_SUM, win);
    MPI_Win_flush(0, win); /* only now is `task` sure to be there */
    return task;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    long *shared;
    MPI_Win win;
    MPI_Aint bytes = rank == 0 ? PLACES * sizeof(long) : 0;
    MPI_Win_allocate(bytes, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &win);
    if (rank == 0)
        shared[NEXT_TASK] = shared[PRIMES_FOUND] = 0;
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);

    long primes = 0;
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
    for (long task = take_task(win); task < TASKS; task = take_task(win))
        primes += count_primes(task * NUMBERS_PER_TASK, (task + 1) * NUMBERS_PER_TASK);
    MPI_Win_unlock(0, win);

    MPI_Win_fence(0, win);
    MPI_Accumulate(&primes, 1, MPI_LONG, 0, PRIMES_FOUND, 1, MPI_LONG, MPI_SUM, win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        printf("There are %ld primes below %d.\n", shared[PRIMES_FOUND], TASKS * NUMBERS_PER_TASK);

    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
