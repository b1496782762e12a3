/* Threads create communicators at once, in an order that differs from rank to rank.
 * Ranks: 3
 */
#include "test/jobs/comm/support.h"

#include <pthread.h>

enum { THREADS = 3, ROUNDS = 20 };

static MPI_Comm parents[THREADS];

static void use_and_free(MPI_Comm *comm, int thread)
{
    expect_labels(*comm, 100 * thread + world_rank, 100 * thread, 1, world_size);
    MPI_Comm_free(comm);
}

static void *create_communicators(void *argument)
{
    int thread = (int)((MPI_Comm *)argument - parents);
    MPI_Group group;
    MPI_Comm_group(MPI_COMM_WORLD, &group);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Comm comm;
        MPI_Comm_dup(parents[thread], &comm);
        use_and_free(&comm, thread);
        MPI_Comm_split(parents[thread], 0, 0, &comm);
        use_and_free(&comm, thread);
        MPI_Comm_create_group(MPI_COMM_WORLD, group, thread, &comm);
        use_and_free(&comm, thread);
    }
    MPI_Group_free(&group);
    return NULL;
}

int main(void)
{
    job_start_at(MPI_THREAD_MULTIPLE);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &parents[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, create_communicators,
                       &parents[(i + world_rank) % THREADS]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&parents[i]);
    return job_finish();
}
