/* MPI_Alloc_mem and MPI_Free_mem.
 *
 * Ranks: 2
 */
#include "test/jobs/job.h"

static void messages_travel_between_allocated_buffers(void)
{
    const int sizes[] = {0, 1, 1000, 70000, 3 << 20};
    for (int i = 0; i < LENGTH(sizes); i++) {
        int other = 1 - world_rank;
        char *sent;
        char *received;
        MPI_Alloc_mem(sizes[i], MPI_INFO_NULL, &sent);
        MPI_Alloc_mem(sizes[i], MPI_INFO_NULL, &received);
        EXPECT(sent != received && (uintptr_t)sent % 64 == 0);
        fill_pattern(sent, sizes[i], world_rank);
        MPI_Sendrecv(sent, sizes[i], MPI_BYTE, other, 0, received, sizes[i], MPI_BYTE, other, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        EXPECT(has_pattern(received, sizes[i], other));
        MPI_Free_mem(sent);
        MPI_Free_mem(received);
    }
}

int main(void)
{
    job_start();
    messages_travel_between_allocated_buffers();
    return job_finish();
}
