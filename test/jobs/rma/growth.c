/* What a window costs each rank does not grow with the number of ranks.
 *
 * Ranks: 8 32 128
 */
#include "test/jobs/rma/windows.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PART_BYTES = 64 << 10 };

static MPI_T_pvar_session session;
static MPI_T_pvar_handle lock_counter;
static int64_t committed_bytes;
static bool is_out_of_memory;

/* The library's calls come here. Mode 0 takes pages, which the kernel places near the caller. */
__attribute__((visibility("default"))) int fallocate(int fd, int mode, off_t offset, off_t len)
{
    if (mode == 0 && is_out_of_memory) {
        errno = ENOSPC;
        return -1;
    }
    if (mode == 0)
        committed_bytes += len;
    return (int)syscall(SYS_fallocate, fd, mode, offset, len);
}

static struct window each_rank_takes_the_pages_of_its_part(void)
{
    committed_bytes = 0;
    struct window window = window_open(ON_SHARED, PART_BYTES);
    EXPECT_EQUAL(committed_bytes, PART_BYTES);
    return window;
}

static void one_rank_without_pages_is_an_error_on_all(void)
{
    void *memory;
    MPI_Win win;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    is_out_of_memory = world_rank == world_size - 1;
    EXPECT_CLASS(
        MPI_Win_allocate_shared(PART_BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win),
        MPI_ERR_NO_MEM);
    is_out_of_memory = false;
}

static uint64_t locks_taken_by_lock_all(MPI_Win win)
{
    unsigned long long count;
    MPI_T_pvar_reset(session, lock_counter);
    MPI_Win_lock_all(0, win);
    MPI_Win_unlock_all(win);
    EXPECT_EQUAL(MPI_T_pvar_read(session, lock_counter, &count), MPI_SUCCESS);
    return count;
}

static void lock_all_visits_only_targets_written_since_the_last(MPI_Win win)
{
    EXPECT_EQUAL(locks_taken_by_lock_all(win), 1);
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank == 1 || world_rank == world_size - 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, world_rank, 0, win);
        MPI_Win_unlock(world_rank, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank == 0)
        EXPECT_EQUAL(locks_taken_by_lock_all(win), 3);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_EQUAL(locks_taken_by_lock_all(win), 1);
}

int main(void)
{
    int provided;
    int index;
    int count;
    job_start();
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_pvar_get_index("window_locks", MPI_T_PVAR_CLASS_COUNTER, &index);
    MPI_T_pvar_session_create(&session);
    MPI_T_pvar_handle_alloc(session, index, NULL, &lock_counter, &count);
    MPI_T_pvar_start(session, lock_counter);

    struct window window = each_rank_takes_the_pages_of_its_part();
    lock_all_visits_only_targets_written_since_the_last(window.handle);
    window_close(&window);
    one_rank_without_pages_is_an_error_on_all();
    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
    return job_finish();
}
