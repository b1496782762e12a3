/* Every form of reading and writing moves the right data and the right pointer.
 *
 * Ranks: 1 3
 * Ranks: 2 with RINGMPI_IO_URING=off
 */
#include "test/jobs/io/scratch.h"

enum { START = 6, SHORT_BLOCK = 3, LONG_BLOCK = 20000, BLOCKS = 2 };
enum pointer { NONE, OWN, SHARED, ORDERED };
enum verb { READ, WRITE };

static MPI_File file;
static int *data, count;
static MPI_Status status;
static MPI_Request request;

#define BUFFER data, count, MPI_INT
#define WAIT MPI_Wait(&request, &status)

/* X(name, pointer, statements), for MPI_File_VERB with the suffix C. */
#define FORMS(X, VERB, C)                                                                          \
    X(VERB##0##C, NONE, MPI_File_##VERB##_at##C(file, START, BUFFER, &status))                     \
    X(VERB##1##C, NONE, MPI_File_##VERB##_at_all##C(file, START, BUFFER, &status))                 \
    X(VERB##2##C, NONE, MPI_File_i##VERB##_at##C(file, START, BUFFER, &request); WAIT)             \
    X(VERB##3##C, NONE, MPI_File_i##VERB##_at_all##C(file, START, BUFFER, &request); WAIT)         \
    X(VERB##4##C, NONE, MPI_File_##VERB##_at_all_begin##C(file, START, BUFFER);                    \
      MPI_File_##VERB##_at_all_end(file, data, &status))                                           \
    X(VERB##5##C, OWN, MPI_File_##VERB##C(file, BUFFER, &status))                                  \
    X(VERB##6##C, OWN, MPI_File_##VERB##_all##C(file, BUFFER, &status))                            \
    X(VERB##7##C, OWN, MPI_File_i##VERB##C(file, BUFFER, &request); WAIT)                          \
    X(VERB##8##C, OWN, MPI_File_i##VERB##_all##C(file, BUFFER, &request); WAIT)                    \
    X(VERB##9##C, OWN, MPI_File_##VERB##_all_begin##C(file, BUFFER);                               \
      MPI_File_##VERB##_all_end(file, data, &status))                                              \
    X(VERB##10##C, SHARED, MPI_File_##VERB##_shared##C(file, BUFFER, &status))                     \
    X(VERB##11##C, SHARED, MPI_File_i##VERB##_shared##C(file, BUFFER, &request); WAIT)             \
    X(VERB##12##C, ORDERED, MPI_File_##VERB##_ordered##C(file, BUFFER, &status))                   \
    X(VERB##13##C, ORDERED, MPI_File_##VERB##_ordered_begin##C(file, BUFFER);                      \
      MPI_File_##VERB##_ordered_end(file, data, &status))

#define DEFINE_FORM(name, pointer, statements)                                                     \
    static void name(void)                                                                         \
    {                                                                                              \
        statements;                                                                                \
    }
#define LIST_FORM(name, pointer, statements) {name, pointer},

FORMS(DEFINE_FORM, read, )
FORMS(DEFINE_FORM, read, _c)
FORMS(DEFINE_FORM, write, )
FORMS(DEFINE_FORM, write, _c)

static const struct form {
    void (*run)(void);
    enum pointer pointer;
} forms[][28] = {
    [READ] = {FORMS(LIST_FORM, read, ) FORMS(LIST_FORM, read, _c)},
    [WRITE] = {FORMS(LIST_FORM, write, ) FORMS(LIST_FORM, write, _c)},
};

/* Where an item of this rank belongs in the file, in ints. */
static int place_of(enum pointer pointer, int block, int item)
{
    if (pointer >= SHARED)
        return START + world_rank * count + item;
    int position = START + item;
    return (position / block * world_size + world_rank) * block + position % block;
}

/* The ranks take turns at the shared pointer, so that the order is known. */
static void run_form(const struct form *form)
{
    MPI_File_seek(file, START, MPI_SEEK_SET);
    MPI_File_seek_shared(file, START, MPI_SEEK_SET);
    for (int turn = 0; turn < (form->pointer == SHARED ? world_size : 1); turn++) {
        if (form->pointer != SHARED || turn == world_rank)
            form->run();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    EXPECT_EQUAL(count_in(&status, MPI_INT), count);

    MPI_Offset position;
    MPI_File_get_position(file, &position);
    EXPECT_EQUAL(position, START + (form->pointer == OWN ? count : 0));
    MPI_File_get_position_shared(file, &position);
    EXPECT_EQUAL(position, START + (form->pointer >= SHARED ? count * world_size : 0));
}

static void check_form(int index, int block)
{
    enum pointer pointer = forms[WRITE][index].pointer;
    if (pointer >= SHARED)
        MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    else
        deal_blocks(file, MPI_INT, block, "native");

    for (int i = 0; i < count; i++)
        data[i] = index << 24 | place_of(pointer, block, i);
    run_form(&forms[WRITE][index]);

    size_t bytes = ((size_t)place_of(pointer, block, count - 1) + 1) * sizeof(int);
    int *whole = job_allocate(bytes);
    EXPECT_EQUAL(read_plainly(whole, bytes, 0), bytes);
    for (int i = 0; i < count; i++)
        EXPECT_EQUAL(whole[place_of(pointer, block, i)], data[i]);

    memset(data, 0, count * sizeof *data);
    run_form(&forms[READ][index]);
    for (int i = 0; i < count; i++)
        EXPECT_EQUAL(data[i], whole[place_of(pointer, block, i)]);
    free(whole);
}

/* With no turns, each record still lands whole and once. */
static void check_contended_shared_pointer(void)
{
    enum { RECORDS = 200 };
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    for (int i = 0; i < RECORDS; i++)
        MPI_File_write_shared(file, (int[]){world_rank, i}, 2, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);

    int seen = 0;
    for (int i = 0; i < RECORDS * world_size; i++) {
        int record[2];
        MPI_File_read(file, record, 2, MPI_INT, MPI_STATUS_IGNORE);
        if (record[0] == world_rank)
            EXPECT_EQUAL(record[1], seen++);
    }
    EXPECT_EQUAL(seen, RECORDS);
}

int main(void)
{
    job_start();
    enter_scratch_folder();
    file = open_scratch_file();
    data = job_allocate(BLOCKS * LONG_BLOCK * sizeof *data);
    for (int index = 0; index < LENGTH(forms[WRITE]); index++) {
        count = 10 * SHORT_BLOCK + 1;
        check_form(index, SHORT_BLOCK);
        count = BLOCKS * LONG_BLOCK;
        check_form(index, LONG_BLOCK);
    }
    check_contended_shared_pointer();
    free(data);
    MPI_File_close(&file);
    leave_scratch_folder();
    return job_finish();
}
