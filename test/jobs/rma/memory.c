/* MPI_Alloc_mem and MPI_Free_mem, and the memory of allocated windows.
 *
 * Ranks: 2
 */
#include "test/jobs/rma/windows.h"

#include <sys/mman.h>
#include <unistd.h>

/* There MPI_Alloc_mem calls malloc(). */
#ifdef __SANITIZE_ADDRESS__
#define UNDER_MEMORY_CHECKER true
#else
#define UNDER_MEMORY_CHECKER false
#endif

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

static void long_messages_are_copied_once(void)
{
    int provided;
    int index;
    int count;
    unsigned long long bytes;
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_pvar_get_index("direct_bytes", MPI_T_PVAR_CLASS_AGGREGATE, &index);
    MPI_T_pvar_session_create(&session);
    MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count);
    MPI_T_pvar_start(session, handle);
    messages_travel_between_allocated_buffers();
    EXPECT_EQUAL(MPI_T_pvar_read(session, handle, &bytes), MPI_SUCCESS);
    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
    EXPECT_EQUAL(bytes, UNDER_MEMORY_CHECKER ? 0 : 70000 + (3 << 20));
}

static void alignment_can_be_asked_for(void)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "1048576");
    void *memory;
    MPI_Alloc_mem(10, info, &memory);
    EXPECT_EQUAL((uintptr_t)memory % 1048576, 0);
    MPI_Free_mem(memory);
    MPI_Info_free(&info);
}

static void bad_requests_fail(void)
{
    void *memory;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Alloc_mem(-1, MPI_INFO_NULL, &memory), MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Alloc_mem(INT64_MAX, MPI_INFO_NULL, &memory), MPI_ERR_NO_MEM);
    EXPECT_CLASS(MPI_Free_mem(&memory), MPI_ERR_BASE);
    MPI_Alloc_mem(1, MPI_INFO_NULL, &memory);
    EXPECT_EQUAL(MPI_Free_mem(memory), MPI_SUCCESS);
    EXPECT_CLASS(MPI_Free_mem(memory), MPI_ERR_BASE);
}

enum { WINDOW_BYTES = 8 << 20, SMALLEST_PAGE = 4096 };

static long count_pages_in_memory(uintptr_t address)
{
    static unsigned char is_present[WINDOW_BYTES / SMALLEST_PAGE];
    EXPECT_EQUAL(mincore((void *)address, WINDOW_BYTES, is_present), 0);
    long count = 0;
    for (long page = 0; page < WINDOW_BYTES / getpagesize(); page++)
        count += is_present[page] & 1;
    return count;
}

/* The segment stays mapped, so the kernel can say what became of the pages. */
static void freed_window_gives_its_pages_back(enum window_kind kind)
{
    struct window window = window_open(kind, WINDOW_BYTES);
    uintptr_t address = (uintptr_t)window.memory;
    long before = count_pages_in_memory(address);
    window_close(&window);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(count_pages_in_memory(address) < before / 2);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(void)
{
    job_start();
    long_messages_are_copied_once();
    alignment_can_be_asked_for();
    bad_requests_fail();
    freed_window_gives_its_pages_back(ON_ALLOCATED);
    freed_window_gives_its_pages_back(ON_SHARED);
    return job_finish();
}
