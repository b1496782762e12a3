/* A program can hold 100,000 communicators, and a million that come and go take no memory.
 * Ranks: 2
 */
#include "test/jobs/comm/support.h"

enum {
    HELD = 100000,
    WARM_UP = 100,
    PASSING_ON_BOTH = 5000,
    PASSING = 1000000,
    GROWTH_LIMIT_KIB = 1024
};

static void dup_and_free(MPI_Comm parent, int count)
{
    for (int i = 0; i < count; i++) {
        MPI_Comm comm;
        MPI_Comm_dup(parent, &comm);
        MPI_Comm_free(&comm);
    }
}

int main(void)
{
    job_start();
    dup_and_free(MPI_COMM_WORLD, WARM_UP);
    long before = resident_kib();
    dup_and_free(MPI_COMM_WORLD, PASSING_ON_BOTH);
    dup_and_free(MPI_COMM_SELF, PASSING);
    EXPECT(!MEMORY_IS_MEASURABLE || resident_kib() - before < GROWTH_LIMIT_KIB);

    MPI_Comm *comms = job_allocate(HELD * sizeof *comms);
    for (int i = 0; i < HELD; i++)
        MPI_Comm_dup(i ? comms[i / 2] : MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; world_rank == 0 && i < HELD; i++)
        MPI_Send(&i, 1, MPI_INT, 1, 0, comms[i]);
    for (int i = HELD - 1; i >= 0; i--) {
        int value = i;
        if (world_rank == 1)
            MPI_Recv(&value, 1, MPI_INT, 0, 0, comms[i], MPI_STATUS_IGNORE);
        EXPECT_EQUAL(value, i);
        MPI_Comm_free(&comms[i]);
    }
    free(comms);
    return job_finish();
}
