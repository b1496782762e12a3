/* A connection that nobody accepts times out, unless it is a child's to its parent.
 * Ranks: 1 with RINGMPI_CONNECT_TIMEOUT=0
 */
#include "test/jobs/job.h"

int main(int argc, char **argv)
{
    (void)argc;
    job_start();
    MPI_Comm family;
    MPI_Comm_get_parent(&family);
    if (family == MPI_COMM_NULL)
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &family,
                       MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&family);

    char port[MPI_MAX_PORT_NAME];
    MPI_Comm server;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Open_port(MPI_INFO_NULL, port);
    EXPECT_CLASS(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &server), MPI_ERR_PORT);
    MPI_Close_port(port);
    return job_finish();
}
