/* One thread forks while another takes and frees MPI's memory. Both need the library's lock and the
 * list of blocks that a child copies, so they must take the two in the same order.
 *
 * Ranks: 1
 */
#include "test/jobs/job.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FORKS = 100, BLOCK_BYTES = 256 * 1024 };

static atomic_bool is_over;

static void *allocate_and_free(void *unused)
{
    while (!is_over) {
        void *block;
        EXPECT_EQUAL(MPI_Alloc_mem(BLOCK_BYTES, MPI_INFO_NULL, &block), MPI_SUCCESS);
        MPI_Free_mem(block);
    }
    return unused;
}

int main(void)
{
    job_start_at(MPI_THREAD_MULTIPLE);
    pthread_t thread;
    EXPECT_EQUAL(pthread_create(&thread, NULL, allocate_and_free, NULL), 0);
    for (int i = 0; i < FORKS; i++) {
        pid_t child = fork();
        if (child == 0)
            _exit(EXIT_SUCCESS);
        int status;
        EXPECT_EQUAL(waitpid(child, &status, 0), child);
        EXPECT_EQUAL(status, 0);
    }
    is_over = true;
    pthread_join(thread, NULL);
    return job_finish();
}
