/* What is particular to each kind of window, and the properties that all have.
 *
 * Ranks: 1 3
 */
#include "test/jobs/rma/windows.h"

static int left, right;

static void *attribute_of(MPI_Win win, int key)
{
    void *value;
    int found;
    MPI_Win_get_attr(win, key, &value, &found);
    return found ? value : NULL;
}

static bool has_hint(MPI_Win win, const char *key, const char *expected)
{
    MPI_Info info;
    char value[64] = "";
    int capacity = sizeof value;
    int found;
    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, key, &capacity, value, &found);
    MPI_Info_free(&info);
    return strcmp(value, expected) == 0;
}

static int count_deletion(MPI_Win win, int key, void *value, void *deletions)
{
    (void)win, (void)key, (void)value;
    ++*(int *)deletions;
    return MPI_SUCCESS;
}

static void attributes_last_until_the_window_is_freed(enum window_kind kind)
{
    const int flavors[] = {MPI_WIN_FLAVOR_ALLOCATE, MPI_WIN_FLAVOR_SHARED, MPI_WIN_FLAVOR_CREATE,
                           MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_DYNAMIC};
    struct window window = window_open(kind, 24);
    MPI_Win win = window.handle;
    EXPECT(attribute_of(win, MPI_WIN_BASE) == (kind == ON_DYNAMIC ? MPI_BOTTOM : window.memory));
    EXPECT_EQUAL(*(MPI_Aint *)attribute_of(win, MPI_WIN_SIZE), kind == ON_DYNAMIC ? 0 : 24);
    EXPECT_EQUAL(*(int *)attribute_of(win, MPI_WIN_DISP_UNIT), 1);
    EXPECT_EQUAL(*(int *)attribute_of(win, MPI_WIN_CREATE_FLAVOR), flavors[kind]);
    EXPECT_EQUAL(*(int *)attribute_of(win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);

    int key;
    int deletions = 0;
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &key, &deletions);
    MPI_Win_set_attr(win, key, &left);
    EXPECT(attribute_of(win, key) == &left);
    MPI_Win_delete_attr(win, key);
    EXPECT(!attribute_of(win, key) && deletions == 1);
    MPI_Win_set_attr(win, key, &right);
    MPI_Win_free_keyval(&key);
    EXPECT_EQUAL(key, MPI_KEYVAL_INVALID);
    window_close(&window);
    EXPECT_EQUAL(deletions, 2);
}

static int handled_code;

static void note_error(MPI_Win *win, int *code, ...)
{
    (void)win;
    handled_code = *code;
}

static void name_hints_and_handler_can_be_changed(enum window_kind kind)
{
    struct window window = window_open(kind, 8);
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Win_get_name(window.handle, name, &length);
    EXPECT_EQUAL(length, 0);
    MPI_Win_set_name(window.handle, "grid  ");
    MPI_Win_get_name(window.handle, name, &length);
    EXPECT(strcmp(name, "grid") == 0 && length == 4);
    MPI_Win_get_name(MPI_WIN_NULL, name, &length);
    EXPECT(strcmp(name, "MPI_WIN_NULL") == 0);

    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "accumulate_ordering", "waw,rar");
    MPI_Info_set(info, "accumulate_ops", "same_op");
    MPI_Info_set(info, "no_locks", "true");
    EXPECT(has_hint(window.handle, "accumulate_ordering", "rar,raw,war,waw"));
    MPI_Win_set_info(window.handle, info);
    MPI_Info_free(&info);
    EXPECT(has_hint(window.handle, "accumulate_ordering", "rar,waw"));
    EXPECT(has_hint(window.handle, "accumulate_ops", "same_op"));
    EXPECT(has_hint(window.handle, "no_locks", "true"));

    MPI_Errhandler handler;
    MPI_Win_get_errhandler(window.handle, &handler);
    EXPECT(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Win_create_errhandler(note_error, &handler);
    MPI_Win_set_errhandler(window.handle, handler);
    MPI_Errhandler_free(&handler);
    MPI_Win_call_errhandler(window.handle, MPI_ERR_OTHER);
    EXPECT_EQUAL(handled_code, MPI_ERR_OTHER);
    MPI_Win_wait(window.handle);
    EXPECT_CLASS(handled_code, MPI_ERR_RMA_SYNC);
    window_close(&window);
}

static void pass_right(MPI_Win win, MPI_Aint displacement, int value)
{
    MPI_Win_fence(0, win);
    MPI_Put(&value, 1, MPI_INT, right, displacement, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
}

static void any_memory_can_be_exposed(void)
{
    static int in_static[4];
    int on_stack[4] = {0};
    int *memory = world_rank % 2 ? in_static : on_stack;
    MPI_Win whole;
    MPI_Win overlapping;
    MPI_Win empty;
    MPI_Win_create(memory, sizeof on_stack, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &whole);
    MPI_Win_create_c(memory + 1, 3 * sizeof(int), 2, MPI_INFO_NULL, MPI_COMM_WORLD, &overlapping);
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &empty);
    pass_right(whole, 1, 10 + world_rank);
    pass_right(overlapping, 4, 20 + world_rank);
    EXPECT(memory[1] == 10 + left && memory[3] == 20 + left);

    MPI_Win_fence(0, empty);
    MPI_Put(NULL, 0, MPI_INT, right, 0, 0, MPI_INT, empty);
    MPI_Put(memory, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, empty);
    MPI_Win_fence(0, empty);
    MPI_Win_free(&whole);
    MPI_Win_free(&overlapping);
    MPI_Win_free(&empty);
}

/* Rank r has r ints. */
static void shared_parts_are_contiguous_unless_gaps_are_allowed(bool allow_gaps)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", allow_gaps ? "true" : "false");
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "4096");
    MPI_Win win;
    int *mine;
    MPI_Win_allocate_shared_c(world_rank * (MPI_Aint)sizeof(int), sizeof(int), info, MPI_COMM_WORLD,
                              &mine, &win);
    MPI_Info_free(&info);
    EXPECT(has_hint(win, "alloc_shared_noncontig", allow_gaps ? "true" : "false"));
    for (int i = 0; i < world_rank; i++)
        mine[i] = world_rank;
    MPI_Win_fence(0, win);

    int *first;
    int *part;
    MPI_Aint size;
    MPI_Aint disp_unit;
    MPI_Win_shared_query_c(win, MPI_PROC_NULL, &size, &disp_unit, &first);
    EXPECT_EQUAL(size, world_size > 1 ? sizeof(int) : 0);
    MPI_Win_shared_query_c(win, 0, &size, &disp_unit, &part);
    EXPECT(size == 0 && part == (allow_gaps ? NULL : first));
    for (int rank = 1; rank < world_size; rank++) {
        MPI_Win_shared_query_c(win, rank, &size, &disp_unit, &part);
        EXPECT(size == rank * disp_unit && part[rank - 1] == rank);
        EXPECT(allow_gaps ? (uintptr_t)part % 4096 == 0 : part == first + rank * (rank - 1) / 2);
    }
    MPI_Win_free(&win);
}

static void query_shows_only_memory_in_reach(void)
{
    int *mine;
    int *theirs;
    MPI_Aint size;
    int disp_unit;
    MPI_Win win;
    MPI_Win_allocate_c(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &win);
    *mine = world_rank;
    MPI_Win_fence(0, win);
    MPI_Win_shared_query(win, right, &size, &disp_unit, &theirs);
    EXPECT(size == sizeof(int) && *theirs == right);
    MPI_Win_free(&win);

    struct window window = window_open(ON_HEAP, 8);
    MPI_Win_shared_query(window.handle, right, &size, &disp_unit, &theirs);
    EXPECT_EQUAL(size, right == world_rank ? 8 : 0);
    window_close(&window);
}

static void one_datatype_reaches_many_attached_regions(void)
{
    enum { REGIONS = 40 };
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    int *in_segment;
    MPI_Alloc_mem(sizeof(int[REGIONS]), MPI_INFO_NULL, &in_segment);
    int on_stack[REGIONS];
    int *regions[REGIONS];
    int values[REGIONS];
    for (int i = 0; i < REGIONS; i++) {
        regions[i] = i % 2 ? &in_segment[i] : &on_stack[REGIONS - 1 - i];
        MPI_Win_attach(win, regions[i], sizeof(int));
        values[i] = i + world_rank;
    }
    MPI_Aint addresses[REGIONS];
    MPI_Sendrecv(regions, REGIONS, MPI_AINT, left, 0, addresses, REGIONS, MPI_AINT, right, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Datatype all;
    MPI_Type_create_hindexed_block(REGIONS, 1, addresses, MPI_INT, &all);
    MPI_Type_commit(&all);

    MPI_Win_fence(0, win);
    MPI_Accumulate(values, REGIONS, MPI_INT, right, 0, 1, all, MPI_REPLACE, win);
    for (int i = 0; i < REGIONS; i++)
        MPI_Accumulate(&values[i], 1, MPI_INT, right, addresses[i], 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < REGIONS; i++) {
        EXPECT_EQUAL(*regions[i], 2 * (i + left));
        MPI_Win_detach(win, regions[i]);
    }
    MPI_Type_free(&all);
    MPI_Win_free(&win);
    MPI_Free_mem(in_segment);
}

static void pairs_with_padding_are_accumulated(enum window_kind kind)
{
    enum { PAIRS = 3000 };
    static struct pair {
        short value;
        int index;
    } pairs[PAIRS];
    for (int i = 0; i < PAIRS; i++)
        pairs[i] = (struct pair){(short)(i % world_size == world_rank ? 2 : 1), world_rank};
    struct window window = window_open(kind, sizeof pairs);
    MPI_Win_fence(0, window.handle);
    MPI_Accumulate(pairs, PAIRS, MPI_SHORT_INT, 0, window.starts[0], PAIRS, MPI_SHORT_INT,
                   MPI_MAXLOC, window.handle);
    MPI_Win_fence(0, window.handle);
    const struct pair *best = window.memory;
    for (int i = 0; world_rank == 0 && i < PAIRS; i++)
        EXPECT(best[i].value == 2 && best[i].index == i % world_size);
    window_close(&window);
}

static void operand_may_be_shorter_than_the_target(enum window_kind kind)
{
    struct window window = window_open(kind, sizeof(int[2]));
    int *memory = window.memory;
    int old[2];
    memory[0] = memory[1] = 7;
    MPI_Win_fence(0, window.handle);
    MPI_Get_accumulate(&world_rank, 1, MPI_INT, old, 2, MPI_INT, right, window.starts[right], 2,
                       MPI_INT, MPI_SUM, window.handle);
    MPI_Win_fence(0, window.handle);
    EXPECT(old[0] == 7 && old[1] == 7 && memory[0] == 7 + left && memory[1] == 7);
    window_close(&window);
}

int main(void)
{
    job_start();
    left = (world_rank + world_size - 1) % world_size;
    right = (world_rank + 1) % world_size;
    for (enum window_kind kind = 0; kind < WINDOW_KINDS; kind++) {
        attributes_last_until_the_window_is_freed(kind);
        name_hints_and_handler_can_be_changed(kind);
        pairs_with_padding_are_accumulated(kind);
        operand_may_be_shorter_than_the_target(kind);
    }
    any_memory_can_be_exposed();
    shared_parts_are_contiguous_unless_gaps_are_allowed(false);
    shared_parts_are_contiguous_unless_gaps_are_allowed(true);
    query_shows_only_memory_in_reach();
    one_datatype_reaches_many_attached_regions();
    return job_finish();
}
