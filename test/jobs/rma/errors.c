/* Bad calls fail with the standard's classes, and write nothing.
 *
 * Ranks: 2
 */
#include "test/jobs/rma/windows.h"

static const int values[4] = {1, 2, 3, 4};
static struct window window;
static MPI_Win win;
static int other;

static int put(int count, MPI_Aint at)
{
    return MPI_Put(values, count, MPI_INT, other, window.starts[other] + at, count, MPI_INT, win);
}

static void calls_outside_an_epoch_fail(void)
{
    int flag;
    EXPECT_CLASS(put(1, 0), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_unlock(other, win), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_unlock_all(win), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_flush(other, win), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_flush_local(other, win), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_flush_all(win), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_flush_local_all(win), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_complete(win), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_wait(win), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_test(win, &flag), MPI_ERR_RMA_SYNC);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    EXPECT_CLASS(put(1, 0), MPI_ERR_RMA_SYNC);
}

static void epochs_do_not_mix(void)
{
    MPI_Win_fence(0, win);
    put(0, 0);
    EXPECT_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, other, 0, win), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_post(MPI_GROUP_EMPTY, 0, win), MPI_ERR_RMA_SYNC);
    if (!IS_OPENMPI_ABI)
        EXPECT_CLASS(MPI_Win_free(&win), MPI_ERR_RMA_SYNC);
    MPI_Win_fence(0, win);

    MPI_Win_lock(MPI_LOCK_SHARED, world_rank, 0, win);
    EXPECT_CLASS(put(1, 0), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, world_rank, 0, win), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_lock_all(0, win), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_fence(0, win), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_start(MPI_GROUP_EMPTY, 0, win), MPI_ERR_RMA_SYNC);
    MPI_Win_unlock(world_rank, win);

    MPI_Win_post(MPI_GROUP_EMPTY, 0, win);
    EXPECT_CLASS(MPI_Win_post(MPI_GROUP_EMPTY, 0, win), MPI_ERR_RMA_SYNC);
    EXPECT_CLASS(MPI_Win_free(&win), MPI_ERR_RMA_SYNC);
    MPI_Win_start(MPI_GROUP_EMPTY, 0, win);
    EXPECT_CLASS(put(1, 0), MPI_ERR_RMA_SYNC);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
}

static void accesses_stay_in_the_window(void)
{
    MPI_Datatype backwards;
    MPI_Type_vector(2, 1, -1, MPI_INT, &backwards);
    MPI_Type_commit(&backwards);
    MPI_Aint start = window.starts[other];
    int result;
    EXPECT_CLASS(put(4, 1), MPI_ERR_RMA_RANGE);
    EXPECT_CLASS(put(1, sizeof values), MPI_ERR_RMA_RANGE);
    EXPECT_CLASS(put(1, INT64_MAX - start), MPI_ERR_RMA_RANGE);
    EXPECT_CLASS(put(1, -1), window.kind == ON_DYNAMIC ? MPI_ERR_RMA_RANGE : MPI_ERR_DISP);
    EXPECT_CLASS(MPI_Put(values, 2, MPI_INT, other, start, 1, backwards, win), MPI_ERR_RMA_RANGE);
    EXPECT_CLASS(MPI_Fetch_and_op(values, &result, MPI_INT, other, start + 13, MPI_SUM, win),
                 MPI_ERR_RMA_RANGE);
    EXPECT_CLASS(MPI_Get_c(&result, INT64_MAX, MPI_INT, other, start, INT64_MAX, MPI_INT, win),
                 MPI_ERR_COUNT);
    EXPECT_CLASS(MPI_Fetch_and_op(values, &result, backwards, other, start, MPI_SUM, win),
                 MPI_ERR_TYPE);
    MPI_Type_free(&backwards);
}

static void arguments_must_agree(void)
{
    MPI_Aint at = window.starts[other];
    int result;
    EXPECT_CLASS(MPI_Put(values, 1, MPI_INT, 2, at, 1, MPI_INT, win), MPI_ERR_RANK);
    EXPECT_CLASS(MPI_Put(values, 2, MPI_INT, other, at, 1, MPI_INT, win), MPI_ERR_TRUNCATE);
    EXPECT_CLASS(MPI_Get(&result, 1, MPI_INT, other, at, 2, MPI_INT, win), MPI_ERR_TRUNCATE);
    EXPECT_CLASS(MPI_Accumulate(values, 1, MPI_INT, other, at, 1, MPI_FLOAT, MPI_SUM, win),
                 MPI_ERR_TYPE);
    EXPECT_CLASS(MPI_Accumulate(values, 1, MPI_FLOAT, other, at, 1, MPI_FLOAT, MPI_BOR, win),
                 MPI_ERR_OP);
    EXPECT_CLASS(MPI_Accumulate(values, 0, MPI_WCHAR, other, at, 0, MPI_WCHAR, MPI_SUM, win),
                 MPI_SUCCESS);
    EXPECT_CLASS(MPI_Accumulate(values, 1, MPI_INT, other, at, 1, MPI_INT, MPI_NO_OP, win),
                 MPI_ERR_OP);
    EXPECT_CLASS(MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, &result, 1, MPI_INT, other, at, 1,
                                    MPI_INT, MPI_SUM, win),
                 MPI_ERR_TYPE);
    EXPECT_CLASS(MPI_Compare_and_swap(values, values, &result, MPI_FLOAT, other, at, win),
                 MPI_ERR_TYPE);
    EXPECT_CLASS(MPI_Compare_and_swap(values, NULL, &result, MPI_INT, other, at, win),
                 MPI_ERR_BUFFER);
    EXPECT_CLASS(MPI_Compare_and_swap(values, values, NULL, MPI_INT, other, at, win),
                 MPI_ERR_BUFFER);
    EXPECT_CLASS(MPI_Fetch_and_op(values, NULL, MPI_INT, other, at, MPI_SUM, win), MPI_ERR_BUFFER);
    EXPECT_CLASS(MPI_Fetch_and_op(NULL, &result, MPI_INT, other, at, MPI_SUM, win), MPI_ERR_BUFFER);
    EXPECT_CLASS(MPI_Win_flush(2, win), MPI_ERR_RANK);
    EXPECT_CLASS(MPI_Win_unlock(2, win), MPI_ERR_RANK);
    EXPECT_CLASS(MPI_Win_lock(0, other, 0, win), MPI_ERR_LOCKTYPE);
    EXPECT_CLASS(MPI_Win_lock_all(MPI_MODE_NOPUT, win), MPI_ERR_ASSERT);
}

/* Each of these differs in one argument from a call that is right. */
static void simple_calls_are_checked_too(void)
{
    MPI_Aint at = window.starts[other];
    MPI_Datatype raw;
    int result;
    MPI_Type_contiguous(1, MPI_INT, &raw);
    EXPECT_CLASS(put(-1, 0), MPI_ERR_COUNT);
    EXPECT_CLASS(MPI_Put(NULL, 1, MPI_INT, other, at, 1, MPI_INT, win), MPI_ERR_BUFFER);
    EXPECT_CLASS(MPI_Get(MPI_IN_PLACE, 1, MPI_INT, other, at, 1, MPI_INT, win), MPI_ERR_BUFFER);
    EXPECT_CLASS(MPI_Put(values, 1, raw, other, at, 1, raw, win), MPI_ERR_TYPE);
    EXPECT_CLASS(MPI_Get(&result, 1, MPI_DATATYPE_NULL, other, at, 1, MPI_DATATYPE_NULL, win),
                 MPI_ERR_TYPE);
    MPI_Fetch_and_op(values, &result, MPI_INT, other, at, MPI_NO_OP, win);
    MPI_Win_flush(other, win);
    EXPECT_CLASS(MPI_Accumulate(values, 1, MPI_INT, other, at, 1, MPI_INT, MPI_NO_OP, win),
                 MPI_ERR_OP);
    EXPECT_CLASS(MPI_Fetch_and_op(values, &result, MPI_INT, other, at, MPI_OP_NULL, win),
                 MPI_ERR_OP);
    EXPECT_CLASS(MPI_Win_unlock(other, win), MPI_ERR_RMA_SYNC);
    MPI_Type_free(&raw);
}

static void a_window_is_needed(void)
{
    MPI_Win none = MPI_WIN_NULL;
    int result;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, none), MPI_ERR_WIN);
    EXPECT_CLASS(MPI_Put(values, 1, MPI_INT, 0, 0, 1, MPI_INT, none), MPI_ERR_WIN);
    EXPECT_CLASS(MPI_Get(&result, 1, MPI_INT, 0, 0, 1, MPI_INT, none), MPI_ERR_WIN);
    EXPECT_CLASS(MPI_Accumulate(values, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, none), MPI_ERR_WIN);
    EXPECT_CLASS(MPI_Fetch_and_op(values, &result, MPI_INT, 0, 0, MPI_SUM, none), MPI_ERR_WIN);
    EXPECT_CLASS(MPI_Win_flush(0, none), MPI_ERR_WIN);
    EXPECT_CLASS(MPI_Win_unlock(0, none), MPI_ERR_WIN);
}

static void only_dynamic_windows_attach(void)
{
    char *memory = window.memory;
    if (window.kind != ON_DYNAMIC) {
        EXPECT_CLASS(MPI_Win_attach(win, memory, 1), MPI_ERR_RMA_FLAVOR);
        EXPECT_CLASS(MPI_Win_detach(win, memory), MPI_ERR_RMA_FLAVOR);
        return;
    }
    MPI_Aint size;
    int result;
    EXPECT_CLASS(MPI_Win_shared_query(win, 0, &size, &result, &memory), MPI_ERR_RMA_FLAVOR);
    EXPECT_CLASS(MPI_Win_attach(win, memory + 1, 1), MPI_ERR_RMA_ATTACH);
    EXPECT_CLASS(MPI_Win_detach(win, memory + 1), MPI_ERR_RMA_ATTACH);
    EXPECT_CLASS(MPI_Win_attach(win, &result, -1), MPI_ERR_SIZE);
    EXPECT_CLASS(MPI_Win_attach(win, NULL, 1), MPI_ERR_BASE);

    /* An empty region neither overlaps nor hides the one around it. */
    EXPECT_CLASS(MPI_Win_attach(win, memory + 1, 0), MPI_SUCCESS);
    EXPECT_CLASS(MPI_Win_attach(win, memory + 2, 1), MPI_ERR_RMA_ATTACH);
    MPI_Win_fence(0, win);
    MPI_Get(&result, 1, MPI_INT, other, window.starts[other], 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    MPI_Win_detach(win, memory);
    MPI_Win_fence(0, win);
    EXPECT_CLASS(put(1, 0), MPI_ERR_RMA_RANGE);
    MPI_Win_fence(0, win);
}

static void partners_must_be_in_the_window(void)
{
    MPI_Group world;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_SELF, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Win_post(world, 0, win), MPI_ERR_GROUP);
    EXPECT_CLASS(MPI_Win_start(world, 0, win), MPI_ERR_GROUP);
    EXPECT_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win), MPI_ERR_RANK);
    EXPECT_CLASS(MPI_Win_free(&win), MPI_SUCCESS);
    MPI_Group_free(&world);
}

/* Only rank 1 asks for the impossible. */
static void creation_fails_on_every_rank(void)
{
    MPI_Comm comm = MPI_COMM_WORLD;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Aint huge = world_rank * ((MPI_Aint)1 << 45);
    void *memory;
    EXPECT_CLASS(MPI_Win_allocate(huge, 1, MPI_INFO_NULL, comm, &memory, &win), MPI_ERR_NO_MEM);
    EXPECT(win == MPI_WIN_NULL);
    EXPECT_CLASS(
        MPI_Win_allocate_shared(world_rank * INT64_MAX, 1, MPI_INFO_NULL, comm, &memory, &win),
        MPI_ERR_NO_MEM);
    EXPECT_CLASS(MPI_Win_allocate(-world_rank, 1, MPI_INFO_NULL, comm, &memory, &win),
                 MPI_ERR_SIZE);
    EXPECT_CLASS(MPI_Win_create(&memory, 1, 1 - world_rank, MPI_INFO_NULL, comm, &win),
                 MPI_ERR_DISP);
    EXPECT_CLASS(MPI_Win_create(NULL, world_rank, 1, MPI_INFO_NULL, comm, &win), MPI_ERR_BASE);
}

int main(void)
{
    job_start();
    other = 1 - world_rank;
    for (enum window_kind kind = 0; kind < WINDOW_KINDS; kind++) {
        window = window_open(kind, sizeof values);
        win = window.handle;
        MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
        calls_outside_an_epoch_fail();
        epochs_do_not_mix();
        MPI_Win_lock_all(0, win);
        accesses_stay_in_the_window();
        arguments_must_agree();
        simple_calls_are_checked_too();
        MPI_Win_unlock_all(win);
        only_dynamic_windows_attach();
        MPI_Barrier(MPI_COMM_WORLD);
        EXPECT(memcmp(window.memory, (int[4]){0}, sizeof values) == 0);
        window_close(&window);
    }
    a_window_is_needed();
    partners_must_be_in_the_window();
    creation_fails_on_every_rank();
    return job_finish();
}
