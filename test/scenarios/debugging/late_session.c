/* Each rank's first thread waits for the other, which is no deadlock: a second thread of rank 0
 * has yet to start a session and send. */
#include "../../jobs/job.h"

#include <pthread.h>
#include <unistd.h>

enum { LONGER_THAN_DETECTION = 450 * 1000 };

static void *meet_in_session(void *unused)
{
    MPI_Session session;
    MPI_Group everyone;
    MPI_Comm comm;
    if (world_rank == 0)
        usleep(LONGER_THAN_DETECTION);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &everyone);
    MPI_Comm_create_from_group(everyone, "late", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&everyone);
    MPI_Session_finalize(&session);
    return unused;
}

int main(void)
{
    job_start_at(MPI_THREAD_FUNNELED);
    if (world_rank == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, meet_in_session, NULL);
        MPI_Barrier(MPI_COMM_WORLD);
        pthread_join(thread, NULL);
    } else {
        meet_in_session(NULL);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return job_finish();
}
