/* Threads share one epoch and one endpoint, and make windows of their own meanwhile.
 *
 * Ranks: 2
 */
#include "test/jobs/rma/windows.h"

#include <pthread.h>

enum { THREADS = 3, TURNS = 20, BLOCK = 200000 };

static struct window window;
static MPI_Comm comms[THREADS];

static void use_own_window(MPI_Comm comm)
{
    int received = -1;
    MPI_Win win;
    MPI_Win_create(&received, sizeof received, 1, MPI_INFO_NULL, comm, &win);
    MPI_Win_fence(0, win);
    MPI_Put(&world_rank, 1, MPI_INT, 1 - world_rank, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    EXPECT_EQUAL(received, 1 - world_rank);
    MPI_Win_free(&win);
}

static void *work(void *comm)
{
    int thread = (int)((MPI_Comm *)comm - comms);
    int other = 1 - world_rank;
    MPI_Aint at = (MPI_Aint)sizeof(long) + (MPI_Aint)thread * BLOCK;
    char *block = job_allocate(BLOCK);
    const long one = 1;
    for (int turn = 0; turn < TURNS; turn++) {
        fill_pattern(block, BLOCK, thread + turn);
        MPI_Put(block, BLOCK, MPI_BYTE, other, at, BLOCK, MPI_BYTE, window.handle);
        MPI_Accumulate(&one, 1, MPI_LONG, other, 0, 1, MPI_LONG, MPI_SUM, window.handle);
        MPI_Win_flush(other, window.handle);
        memset(block, 0, BLOCK);
        MPI_Get(block, BLOCK, MPI_BYTE, other, at, BLOCK, MPI_BYTE, window.handle);
        MPI_Win_flush_local(other, window.handle);
        EXPECT(has_pattern(block, BLOCK, thread + turn));
        use_own_window(comms[thread]);
    }
    free(block);
    return NULL;
}

int main(void)
{
    EXPECT_EQUAL(job_start_at(MPI_THREAD_MULTIPLE), MPI_THREAD_MULTIPLE);
    window = window_open(ON_HEAP, sizeof(long) + (size_t)THREADS * BLOCK);
    MPI_Win_lock_all(0, window.handle);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        pthread_create(&threads[i], NULL, work, &comms[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Win_unlock_all(window.handle);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_EQUAL(*(long *)window.memory, THREADS * TURNS);
    window_close(&window);
    return job_finish();
}
