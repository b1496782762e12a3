/* Freeing an inactive partitioned request waits for nobody, then or later, even if it has no match.
 *
 * Ranks: 1
 * Ranks: 1 with RINGMPI_EAGER_LIMIT=0
 */
#include "test/jobs/job.h"

int main(int argc, char **argv)
{
    (void)argc;
    job_start();
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other,
                       MPI_ERRCODES_IGNORE);

    int values[2];
    MPI_Request request;
    MPI_Psend_init(values, 2, 1, MPI_INT, 0, 1, other, MPI_INFO_NULL, &request);
    EXPECT_EQUAL(MPI_Request_free(&request), MPI_SUCCESS);
    MPI_Precv_init(values, 2, 1, MPI_INT, 0, 2, other, MPI_INFO_NULL, &request);
    EXPECT_EQUAL(MPI_Request_free(&request), MPI_SUCCESS);
    MPI_Comm_disconnect(&other);
    return job_finish();
}
