/* Accesses that are under way at the same time: many nonblocking ones, threads, and atomic mode.
 *
 * Ranks: 1 3
 * Ranks: 2 with RINGMPI_IO_URING=off
 */
#include "test/jobs/io/scratch.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>

enum { REQUESTS = 80, PIECE = 64 * 1024, THREADS = 3 };

static bool has_io_uring_open(void)
{
    for (int fd = 0; fd < 256; fd++) {
        char path[32], target[64] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "[io_uring]"))
            return true;
    }
    return false;
}

static bool io_uring_is_usable(void)
{
#if __has_include(<liburing.h>)
    const char *preloaded = getenv("LD_PRELOAD");
    if (getenv("RINGMPI_IO_URING") || (preloaded && strstr(preloaded, "vgpreload")))
        return false;
    uint64_t parameters[32] = {0};
    int fd = (int)syscall(SYS_io_uring_setup, 1, parameters);
    return fd >= 0 && close(fd) == 0 && dlopen("liburing.so.2", RTLD_NOW);
#else
    return false;
#endif
}

/* More requests than the kernel's queue holds, the last of them cut short by the file's end. */
static void check_many_requests(MPI_File file)
{
    MPI_Request requests[REQUESTS];
    MPI_Status statuses[REQUESTS];
    char *data = job_allocate(REQUESTS * PIECE);
    fill_pattern(data, REQUESTS * PIECE, world_rank);
    deal_blocks(file, MPI_BYTE, PIECE, "native");
    for (int i = 0; i < REQUESTS; i++)
        MPI_File_iwrite(file, data + i * PIECE, PIECE, MPI_BYTE, &requests[i]);
    MPI_Waitall(REQUESTS, requests, statuses);
    EXPECT_EQUAL(has_io_uring_open(), io_uring_is_usable());

    int missing = world_rank == world_size - 1 ? 100 : 0;
    MPI_File_set_size(file, (MPI_Offset)REQUESTS * PIECE * world_size - 100);
    memset(data, 0, REQUESTS * PIECE);
    for (int i = REQUESTS - 1; i >= 0; i--)
        MPI_File_iread_at(file, i * PIECE, data + i * PIECE, PIECE, MPI_BYTE, &requests[i]);
    for (int done = 0; !done;)
        MPI_Testall(REQUESTS, requests, &done, statuses);
    EXPECT_EQUAL(count_in(&statuses[0], MPI_BYTE), PIECE);
    EXPECT_EQUAL(count_in(&statuses[REQUESTS - 1], MPI_BYTE), PIECE - missing);
    EXPECT(has_pattern(data, REQUESTS * PIECE - missing, world_rank));
    free(data);
}

/* Starting a collective access waits for nobody: each rank starts all of its own before it lets
 * the next rank start any. */
static void check_queued_collectives(MPI_File file)
{
    enum { COUNT = 6, BYTES = 1000 };
    char data[COUNT][BYTES];
    MPI_Request requests[COUNT];
    fill_pattern(data, sizeof data, world_rank);
    deal_blocks(file, MPI_BYTE, 7, "native");
    if (world_rank > 0)
        MPI_Recv(NULL, 0, MPI_BYTE, world_rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < COUNT; i++)
        MPI_File_iwrite_all(file, data[i], BYTES, MPI_BYTE, &requests[i]);
    if (world_rank + 1 < world_size)
        MPI_Ssend(NULL, 0, MPI_BYTE, world_rank + 1, 0, MPI_COMM_WORLD);
    for (int i = COUNT - 1; i >= 0; i--)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);

    memset(data, 0, sizeof data);
    MPI_File_read_at(file, 0, data, sizeof data, MPI_BYTE, MPI_STATUS_IGNORE);
    EXPECT(has_pattern(data, sizeof data, world_rank));
}

/* Every rank writes and reads the same scattered bytes, and never sees a mixture. */
static void check_atomic_mode(MPI_File file)
{
    enum { ITEMS = 200 };
    int items[ITEMS], flag;
    MPI_Datatype every_other;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &every_other);
    adopt_view(file, 0, MPI_INT, every_other, "native");
    MPI_File_get_atomicity(file, &flag);
    EXPECT(!flag);
    MPI_File_set_atomicity(file, 7);
    MPI_File_get_atomicity(file, &flag);
    EXPECT_EQUAL(flag, 1);

    for (int round = 0; round < 40; round++) {
        for (int i = 0; i < ITEMS; i++)
            items[i] = round * world_size + world_rank;
        if (round % 4 == 0)
            MPI_File_write_at_all(file, 0, items, ITEMS, MPI_INT, MPI_STATUS_IGNORE);
        else
            MPI_File_write_at(file, 0, items, ITEMS, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_read_at(file, 0, items, ITEMS, MPI_INT, MPI_STATUS_IGNORE);
        for (int i = 1; i < ITEMS; i++)
            EXPECT_EQUAL(items[i], items[0]);
    }
    MPI_File_set_atomicity(file, 0);
}

static void *write_and_read_back(void *file)
{
    enum { BYTES = 300000 };
    MPI_Request request;
    char *data = job_allocate(BYTES);
    fill_pattern(data, BYTES, world_rank);
    deal_blocks(file, MPI_BYTE, 100, "native");
    MPI_File_write_all(file, data, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    memset(data, 0, BYTES);
    MPI_File_iread_at_all(file, 0, data, BYTES, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT(has_pattern(data, BYTES, world_rank));
    free(data);
    return NULL;
}

static void check_threads(void)
{
    MPI_File files[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        MPI_File_open(MPI_COMM_WORLD, (char[]){(char)('a' + i), '\0'},
                      MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                      &files[i]);
        pthread_create(&threads[i], NULL, write_and_read_back, files[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_File_close(&files[i]);
    }
}

/* Closing waits for a write whose request was freed. */
static void check_freed_request(MPI_File *file)
{
    static char data[PIECE];
    MPI_Request request;
    int fd = open("data", O_RDONLY);
    fill_pattern(data, PIECE, 9);
    deal_blocks(*file, MPI_BYTE, PIECE, "native");
    MPI_File_iwrite(*file, data, PIECE, MPI_BYTE, &request);
    MPI_Request_free(&request);
    MPI_File_close(file);
    memset(data, 0, PIECE);
    EXPECT_EQUAL(pread(fd, data, PIECE, world_rank * PIECE), PIECE);
    EXPECT(has_pattern(data, PIECE, 9));
    close(fd);
}

int main(void)
{
    job_start_at(MPI_THREAD_MULTIPLE);
    enter_scratch_folder();
    MPI_File file = open_scratch_file();
    check_many_requests(file);
    check_queued_collectives(file);
    check_atomic_mode(file);
    check_threads();
    check_freed_request(&file);
    leave_scratch_folder();
    return job_finish();
}
