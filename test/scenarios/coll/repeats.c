/* A call that was made before finds its schedule, whatever its buffers and its communicator. */
#include "test/jobs/job.h"

enum { MOST_RANKS = 64, WARM_UP = 8, CALLS = 20 };

static int allocation_count;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__libc_realloc(void *memory, size_t bytes);
/* NOLINTEND(bugprone-reserved-identifier) */

/* Each new schedule takes its steps from here. */
void *realloc(void *memory, size_t bytes)
{
    allocation_count++;
    return __libc_realloc(memory, bytes);
}

static int count_allocations(MPI_Comm comm, int calls)
{
    static int in[CALLS + MOST_RANKS], out[CALLS + MOST_RANKS];
    int before = allocation_count;
    for (int i = 0; i < calls; i++) {
        MPI_Allreduce(in + i, out + i, 1, MPI_INT, MPI_SUM, comm);
        MPI_Alltoall(in + i, 1, MPI_INT, out + i, 1, MPI_INT, comm);
    }
    return allocation_count - before;
}

int main(void)
{
    job_start();
    MPI_Comm twin;
    MPI_Comm_dup(MPI_COMM_WORLD, &twin);
    EXPECT(count_allocations(MPI_COMM_WORLD, WARM_UP) > 0);
    for (int i = 0; i < WARM_UP; i++)
        MPI_Barrier(twin);
    EXPECT_EQUAL(count_allocations(MPI_COMM_WORLD, CALLS), 0);
    EXPECT_EQUAL(count_allocations(twin, CALLS), 0);
    MPI_Comm_free(&twin);
    return job_finish();
}
