/* Threads block in collectives at once, each on its own communicator, and one thread completes
 * what another started.
 *
 * Ranks: 3
 * Ranks: 2 with RINGMPI_CORES=64
 */
#include "test/jobs/job.h"

#include <pthread.h>

enum { THREADS = 3, ROUNDS = 30, LONGEST = 9000 };

static struct worker {
    pthread_t thread;
    MPI_Comm comm;
    int seed;
    int64_t values[LONGEST], total;
    MPI_Request unfinished;
} workers[THREADS];

static void sum(struct worker *worker, int count, bool blocks)
{
    int64_t *values = worker->values;
    for (int i = 0; i < count; i++)
        values[i] = worker->seed + i + world_rank;
    MPI_Request request = MPI_REQUEST_NULL;
    if (blocks)
        MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_SUM, worker->comm);
    else
        MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_SUM, worker->comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; i++)
        EXPECT_EQUAL(values[i],
                     world_size * (worker->seed + i) + world_size * (world_size - 1) / 2);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    for (int round = 0; round < ROUNDS; round++, worker->seed++) {
        int count = round % 3 == 0 ? LONGEST : round % 3, root = round % world_size;
        sum(worker, count, round % 2);
        if (world_rank == root)
            fill_pattern(worker->values, (size_t)count, worker->seed);
        MPI_Bcast(worker->values, count, MPI_BYTE, root, worker->comm);
        EXPECT(has_pattern(worker->values, (size_t)count, worker->seed));

        int ranks_so_far = 1;
        MPI_Scan(MPI_IN_PLACE, &ranks_so_far, 1, MPI_INT, MPI_SUM, worker->comm);
        EXPECT_EQUAL(ranks_so_far, world_rank + 1);
    }
    worker->total = worker->seed;
    MPI_Iallreduce(MPI_IN_PLACE, &worker->total, 1, MPI_INT64_T, MPI_SUM, worker->comm,
                   &worker->unfinished);
    return NULL;
}

int main(void)
{
    EXPECT_EQUAL(job_start_at(MPI_THREAD_MULTIPLE), MPI_THREAD_MULTIPLE);
    for (int i = 0; i < THREADS; i++) {
        workers[i].seed = 1000 * i;
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comm);
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        MPI_Wait(&workers[i].unfinished, MPI_STATUS_IGNORE);
        EXPECT_EQUAL(workers[i].total, world_size * workers[i].seed);
        MPI_Comm_free(&workers[i].comm);
    }
    return job_finish();
}
