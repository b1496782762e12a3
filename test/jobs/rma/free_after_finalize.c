/* Memory from MPI_Alloc_mem outlives MPI_Finalize, and can be freed then, as in Open MPI. The
 * destructors of Boost.MPI's buffers do so.
 *
 * Ranks: 1 3
 */
#include "test/jobs/job.h"

int main(void)
{
    job_start();
    const int sizes[] = {8, 4 << 20};
    char *blocks[LENGTH(sizes)];
    for (int i = 0; i < LENGTH(sizes); i++) {
        MPI_Alloc_mem(sizes[i], MPI_INFO_NULL, &blocks[i]);
        memset(blocks[i], world_rank + 1, (size_t)sizes[i]);
    }
    job_finish();

    for (int i = 0; i < LENGTH(sizes); i++) {
        EXPECT_EQUAL(blocks[i][sizes[i] - 1], world_rank + 1);
        EXPECT_EQUAL(MPI_Free_mem(blocks[i]), MPI_SUCCESS);
    }
    return EXIT_SUCCESS;
}
