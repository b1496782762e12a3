/* Windows that span a spawned process, or a separately started job with a segment of its own.
 *
 * Ranks: 1
 */
#include "test/jobs/rma/windows.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 30000, TURNS = 50 };

static void update_each_other(MPI_Comm comm, enum window_kind kind)
{
    static int values[COUNT];
    const int one = 1;
    int other = 1 - world_rank;
    struct window window = window_open_on(comm, kind, sizeof values);
    MPI_Aint at = window.starts[other];
    for (int i = 0; i < COUNT; i++)
        values[i] = i + world_rank;
    MPI_Win_fence(0, window.handle);
    MPI_Put(values, COUNT, MPI_INT, other, at, COUNT, MPI_INT, window.handle);
    MPI_Win_fence(0, window.handle);

    /* Rank 0 is away for a moment, so its progress thread has work. */
    if (world_rank == 0)
        usleep(10000);
    for (int turn = 0; turn < TURNS; turn++) {
        int before;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, other, 0, window.handle);
        MPI_Fetch_and_op(&one, &before, MPI_INT, other, at, MPI_SUM, window.handle);
        MPI_Win_unlock(other, window.handle);
        EXPECT_EQUAL(before, world_rank + turn);
    }
    MPI_Barrier(comm);
    for (int i = 0; i < COUNT; i++)
        EXPECT_EQUAL(((int *)window.memory)[i], other + (i == 0 ? TURNS : i));
    window_close(&window);
}

static void share_windows(MPI_Comm inter, bool is_guest)
{
    MPI_Comm merged;
    MPI_Intercomm_merge(inter, is_guest, &merged);
    MPI_Comm_rank(merged, &world_rank);
    MPI_Comm_size(merged, &world_size);
    for (enum window_kind kind = 0; kind < WINDOW_KINDS; kind++)
        update_each_other(merged, kind);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&inter);
}

static void host_spawned_process(char *program)
{
    MPI_Comm inter;
    MPI_Comm_spawn(program, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter,
                   MPI_ERRCODES_IGNORE);
    share_windows(inter, false);
}

static void host_other_job(char *program)
{
    char port[MPI_MAX_PORT_NAME];
    pid_t guest;
    int status;
    MPI_Comm inter;
    MPI_Open_port(MPI_INFO_NULL, port);
    EXPECT_EQUAL(posix_spawn(&guest, program, NULL, NULL, (char *[]){program, port, NULL}, environ),
                 0);
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter);
    share_windows(inter, false);
    MPI_Close_port(port);
    EXPECT(waitpid(guest, &status, 0) == guest && status == 0);
}

int main(int argc, char **argv)
{
    job_start();
    MPI_Comm inter;
    MPI_Comm_get_parent(&inter);
    if (argc > 1)
        MPI_Comm_connect(argv[1], MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter);
    if (inter != MPI_COMM_NULL) {
        share_windows(inter, true);
    } else {
        host_spawned_process(argv[0]);
        host_other_job(argv[0]);
    }
    return job_finish();
}
