/* Threads block in receives, collectives and communicator creation at once, and complete each
 * other's requests.
 *
 * Ranks: 1 3
 * Ranks: 2 with RINGMPI_SPIN_MICROSECONDS=0
 */
#include "test/jobs/job.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 20, LONG_BYTES = 100000 };

static struct worker {
    pthread_t thread;
    int index;
    MPI_Comm parent;
    MPI_Request inherited;
    int inherited_value;
} workers[THREADS];

static void exchange(int tag, int bytes)
{
    int next = (world_rank + 1) % world_size;
    int previous = (world_rank + world_size - 1) % world_size;
    char *data = job_allocate((size_t)bytes);
    fill_pattern(data, (size_t)bytes, world_rank + tag);
    MPI_Sendrecv_replace(data, bytes, MPI_BYTE, next, tag, previous, tag, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    EXPECT(has_pattern(data, (size_t)bytes, previous + tag));
    free(data);
}

static void reduce_on_new_comm(const struct worker *worker, int round)
{
    MPI_Comm comm;
    if (round % 2)
        MPI_Comm_dup(worker->parent, &comm);
    else
        MPI_Comm_split(worker->parent, 0, -world_rank, &comm);
    int sum;
    MPI_Allreduce(&worker->index, &sum, 1, MPI_INT, MPI_SUM, comm);
    EXPECT_EQUAL(sum, worker->index * world_size);
    MPI_Comm_free(&comm);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    int is_main;
    MPI_Is_thread_main(&is_main);
    EXPECT(!is_main);
    for (int round = 0; round < ROUNDS; round++) {
        exchange(worker->index, round % 3 ? round : LONG_BYTES);
        reduce_on_new_comm(worker, round);
    }
    MPI_Ssend(&worker->index, 1, MPI_INT, 0, (worker->index + 1) % THREADS, MPI_COMM_SELF);
    MPI_Wait(&worker->inherited, MPI_STATUS_IGNORE);
    EXPECT_EQUAL(worker->inherited_value, (worker->index + THREADS - 1) % THREADS);
    return NULL;
}

int main(void)
{
    EXPECT_EQUAL(job_start_at(MPI_THREAD_MULTIPLE), MPI_THREAD_MULTIPLE);
    for (int i = 0; i < THREADS; i++) {
        workers[i].index = i;
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].parent);
        MPI_Irecv(&workers[i].inherited_value, 1, MPI_INT, 0, i, MPI_COMM_SELF,
                  &workers[i].inherited);
    }
    for (int i = 0; i < THREADS; i++)
        EXPECT_EQUAL(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        MPI_Comm_free(&workers[i].parent);
    }
    return job_finish();
}
