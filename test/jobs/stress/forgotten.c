/* Sends that the program never waits for still get through, although it calls nothing that waits.
 *
 * Ranks: 2 with RINGMPI_POOL_BYTES=64K
 */
#include "test/jobs/job.h"

#include <stdatomic.h>
#include <unistd.h>

enum { FIRST, LATER, LAST, BYTES = 1 << 18 };

static char data[BYTES];

static void send_and_free(int tag)
{
    MPI_Request request;
    MPI_Issend(data, tag == FIRST ? BYTES : 0, MPI_CHAR, 1, tag, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
}

static void send_buffered(int tag)
{
    MPI_Bsend(data, tag == FIRST ? BYTES : 0, MPI_CHAR, 1, tag, MPI_COMM_WORLD);
}

static void keep_sending(void (*send)(int tag), atomic_bool *first_has_arrived)
{
    if (world_rank == 0) {
        for (send(FIRST); !*first_has_arrived; usleep(1000))
            send(LATER);
        send(LAST);
    } else {
        MPI_Status status;
        memset(data, 0, BYTES);
        MPI_Recv(data, BYTES, MPI_CHAR, 0, FIRST, MPI_COMM_WORLD, &status);
        EXPECT(has_pattern(data, BYTES, 0));
        *first_has_arrived = true;
        while (status.MPI_TAG != LAST)
            MPI_Recv(NULL, 0, MPI_CHAR, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(void)
{
    job_start();
    MPI_Win win;
    MPI_Aint bytes = 2 * sizeof(atomic_bool);
    int unit;
    atomic_bool *flags;
    MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &flags, &win);
    flags[0] = flags[1] = false;
    MPI_Win_shared_query(win, 0, &bytes, &unit, &flags);
    MPI_Barrier(MPI_COMM_WORLD);

    fill_pattern(data, BYTES, 0);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    keep_sending(send_and_free, &flags[0]);
    keep_sending(send_buffered, &flags[1]);
    MPI_Win_free(&win);
    return job_finish();
}
