/* A passive-target epoch needs no help from its target, and its waiters sleep.
 *
 * Ranks: 2
 * Ranks: 2 with RINGMPI_KERNEL_COPY=never
 */
#include "test/jobs/rma/windows.h"

#include <dirent.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { BYTES = 1 << 20 };

/* A flag that ranks reach with no MPI call. */
static _Atomic int *finished_kinds;

static void visit(const struct window *window, int rank)
{
    char *sent = job_allocate(BYTES);
    char *fetched = job_allocate(BYTES);
    fill_pattern(sent, BYTES, window->kind);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window->handle);
    MPI_Put(sent, BYTES, MPI_BYTE, rank, window->starts[rank], BYTES, MPI_BYTE, window->handle);
    MPI_Win_flush(rank, window->handle);
    MPI_Get(fetched, BYTES, MPI_BYTE, rank, window->starts[rank], BYTES, MPI_BYTE, window->handle);
    MPI_Win_unlock(rank, window->handle);
    EXPECT(has_pattern(fetched, BYTES, window->kind));
    free(sent);
    free(fetched);
}

static void epoch_ends_while_target_computes(enum window_kind kind)
{
    struct window window = window_open(kind, BYTES);
    if (world_rank == 1) {
        visit(&window, 0);
        ++*finished_kinds;
    } else {
        while (*finished_kinds <= (int)kind)
            sched_yield();
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window.handle);
        MPI_Win_sync(window.handle);
        EXPECT(has_pattern(window.memory, BYTES, kind));
        MPI_Win_unlock(0, window.handle);
    }
    window_close(&window);
}

/* Long enough for the kernel to copy it, where that is allowed. */
static void long_transfers_cross_between_fences(void)
{
    struct window window = window_open(ON_HEAP, BYTES);
    char *data = job_allocate(BYTES);
    fill_pattern(data, BYTES, world_rank);
    MPI_Win_fence(0, window.handle);
    MPI_Put(data, BYTES, MPI_BYTE, 1 - world_rank, 0, BYTES, MPI_BYTE, window.handle);
    MPI_Win_fence(0, window.handle);
    EXPECT(has_pattern(window.memory, BYTES, 1 - world_rank));
    memset(data, 0, BYTES);
    MPI_Get(data, BYTES, MPI_BYTE, 1 - world_rank, 0, BYTES, MPI_BYTE, window.handle);
    MPI_Win_fence(0, window.handle);
    EXPECT(has_pattern(data, BYTES, world_rank));
    free(data);
    window_close(&window);
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void lock_waiter_sleeps(void)
{
    const double held_seconds = 0.4;
    struct window window = window_open(ON_HEAP, 1);
    if (world_rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.handle);
    MPI_Barrier(MPI_COMM_WORLD);
    double before = cpu_seconds();
    if (world_rank == 0)
        usleep((useconds_t)(held_seconds * 1e6));
    else
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window.handle);
    EXPECT(cpu_seconds() - before < held_seconds / 2);
    MPI_Win_unlock(0, window.handle);
    window_close(&window);
}

/* Its id, or 0. There must not be two. */
static long find_progress_thread(void)
{
    long id = 0;
    DIR *threads = opendir("/proc/self/task");
    for (struct dirent *thread; threads && (thread = readdir(threads));) {
        char path[512];
        char name[32] = "";
        snprintf(path, sizeof path, "/proc/self/task/%s/comm", thread->d_name);
        FILE *file = fopen(path, "r");
        if (file) {
            if (fgets(name, sizeof name, file) && strcmp(name, "ringmpi/rma\n") == 0) {
                EXPECT_EQUAL(id, 0);
                id = strtol(thread->d_name, NULL, 10);
            }
            fclose(file);
        }
    }
    if (threads)
        closedir(threads);
    return id;
}

static void one_thread_serves_all_private_windows_and_takes_no_signal(void)
{
    EXPECT_EQUAL(find_progress_thread(), 0);
    struct window first = window_open(ON_HEAP, 1);
    struct window second = window_open(ON_DYNAMIC, 1);
    long thread = find_progress_thread();
    EXPECT(thread > 0);

    /* The signal would end the process if that thread took it. */
    sigset_t signals;
    int taken;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    kill(getpid(), SIGUSR1);
    sigwait(&signals, &taken);
    EXPECT_EQUAL(taken, SIGUSR1);

    window_close(&first);
    window_close(&second);
    struct window later = window_open(ON_HEAP, 1);
    EXPECT_EQUAL(find_progress_thread(), thread);
    window_close(&later);
}

int main(void)
{
    job_start();
    struct window flags = window_open(ON_SHARED, sizeof *finished_kinds);
    MPI_Aint size;
    int disp_unit;
    MPI_Win_shared_query(flags.handle, 0, &size, &disp_unit, &finished_kinds);

    one_thread_serves_all_private_windows_and_takes_no_signal();
    for (enum window_kind kind = 0; kind < WINDOW_KINDS; kind++)
        epoch_ends_while_target_computes(kind);
    long_transfers_cross_between_fences();
    lock_waiter_sleeps();
    window_close(&flags);
    int status = job_finish();
    while (find_progress_thread())
        sched_yield();
    return status;
}
