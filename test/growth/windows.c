#include "test/growth/growth.h"

static int memory[MOST_ENTRIES], values[MOST_ENTRIES];

static void allocations(int count)
{
    static void *blocks[MOST_ENTRIES];
    for (int i = 0; i < count; i++)
        MPI_Alloc_mem(64 + i % 7 * 100, MPI_INFO_NULL, &blocks[i]);
    for (int i = 0; i < count; i++)
        MPI_Free_mem(blocks[from_both_ends(i, count)]);
}

static void windows(int count)
{
    static MPI_Win made[MOST_ENTRIES];
    for (int i = 0; i < count; i++) {
        int *base;
        MPI_Win_allocate(sizeof *base, sizeof *base, MPI_INFO_NULL, MPI_COMM_SELF, &base, &made[i]);
    }
    for (int i = 0; i < count; i++) {
        MPI_Win *win = &made[from_both_ends(i, count)];
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, *win);
        MPI_Put(&values[i], 1, MPI_INT, 0, 0, 1, MPI_INT, *win);
        MPI_Win_unlock(0, *win);
        MPI_Win_free(win);
    }
}

static void pair_private_windows(int count)
{
    static MPI_Win made[MOST_ENTRIES];
    for (int i = 0; i < count; i++)
        MPI_Win_create(&memory[i], sizeof *memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &made[i]);
    for (int i = 0; i < count; i++)
        MPI_Win_free(&made[from_both_ends(i, count)]);
}

/* Only the first has bytes if `others_are_empty`, and the others lie above it. */
static void attach_and_detach(int count, bool others_are_empty)
{
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_SELF, &win);
    MPI_Aint bytes = (MPI_Aint)sizeof *memory;
    MPI_Win_attach(win, memory, others_are_empty ? count * bytes : bytes);
    for (int i = count - 1; i > 0; i--)
        MPI_Win_attach(win, &memory[i], others_are_empty ? 0 : bytes);
    MPI_Win_lock_all(0, win);
    for (int i = 1; i < count; i++) {
        MPI_Aint address;
        MPI_Get_address(&memory[i], &address);
        MPI_Put(&i, 1, MPI_INT, 0, address, 1, MPI_INT, win);
        MPI_Win_flush(0, win);
        EXPECT_EQUAL(memory[i], i);
        MPI_Win_detach(win, &memory[i]);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

static void attached_regions(int count)
{
    attach_and_detach(count, false);
}

static void empty_regions(int count)
{
    attach_and_detach(count, true);
}

/* The puts to the other rank stay open through flushes of this one. */
static void pair_open_operations(int count)
{
    MPI_Win win;
    MPI_Win_create(memory, sizeof memory, sizeof *memory, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    for (int i = 0; i < count; i++) {
        MPI_Put(&values[i], 1, MPI_INT, 1 - own_rank(), i, 1, MPI_INT, win);
        MPI_Win_flush_local(own_rank(), win);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

static void file_requests(int count)
{
    static MPI_Request requests[MOST_ENTRIES];
    MPI_File file;
    EXPECT_EQUAL(MPI_File_open(MPI_COMM_SELF, "growth.data",
                               MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                               MPI_INFO_NULL, &file),
                 MPI_SUCCESS);
    for (int i = 0; i < count; i++)
        (i % 2 ? MPI_File_iwrite_at : MPI_File_iwrite_at_all)(file, i, &values[i], 1, MPI_BYTE,
                                                              &requests[i]);
    for (int i = 0; i < count; i++)
        MPI_Wait(&requests[from_both_ends(i, count)], MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

const struct growth_case window_cases[] = {
    CASE(allocations),          CASE(windows),
    CASE(pair_private_windows), CASE(attached_regions),
    CASE(empty_regions),        CASE(pair_open_operations),
    CASE(file_requests),        {0},
};
