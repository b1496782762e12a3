/* external32 and the user's own data representations, in which items change their size.
 *
 * Ranks: 1 3
 */
#include "test/jobs/io/scratch.h"

enum { ITEMS = 12, DIGITS = 6 };

static MPI_Aint extent_in(MPI_File file, MPI_Datatype datatype)
{
    MPI_Aint extent;
    MPI_Count large_extent;
    MPI_File_get_type_extent(file, datatype, &extent);
    MPI_File_get_type_extent_c(file, datatype, &large_extent);
    EXPECT_EQUAL(extent, large_extent);
    return extent;
}

/* Strides in elements shrink with a long, and strides in bytes do not. */
static void check_extents(MPI_File file)
{
    MPI_Datatype portable, in_bytes;
    MPI_Type_vector(3, 1, 4, MPI_LONG, &portable);
    MPI_Type_create_hvector(3, 1, 32, MPI_LONG, &in_bytes);
    EXPECT_EQUAL(extent_in(file, portable), 9 * sizeof(long));
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "external32", MPI_INFO_NULL);
    EXPECT_EQUAL(extent_in(file, MPI_LONG), 4);
    EXPECT_EQUAL(extent_in(file, portable), 9 * 4);
    EXPECT_EQUAL(extent_in(file, in_bytes), 2 * 32 + 4);
    MPI_Type_free(&portable);
    MPI_Type_free(&in_bytes);
}

static void check_external32(MPI_File file)
{
    long items[2 * ITEMS] = {0};
    MPI_Status status;
    MPI_Request request;
    MPI_Datatype every_other;
    MPI_Type_vector(ITEMS, 1, 2, MPI_LONG, &every_other);
    MPI_Type_commit(&every_other);
    for (int i = 0; i < ITEMS; i++)
        items[2 * i] = -256 + i * world_size + world_rank;
    deal_blocks(file, MPI_LONG, 1, "external32");
    MPI_File_write_all(file, items, 1, every_other, &status);
    EXPECT_EQUAL(count_in(&status, MPI_LONG), ITEMS);
    MPI_Barrier(MPI_COMM_WORLD);

    for (int i = 0; i < ITEMS * world_size; i++) {
        unsigned char stored[4];
        EXPECT_EQUAL(read_plainly(stored, 4, 4 * i), 4);
        EXPECT(memcmp(stored, (unsigned char[]){255, 255, 255, (unsigned char)i}, 4) == 0);
    }

    /* The file ends inside the datatype. */
    MPI_File_set_size(file, 4 * 5 * world_size);
    memset(items, 0, sizeof items);
    MPI_File_iread_at_all(file, 0, items, 1, every_other, &request);
    MPI_Type_free(&every_other);
    MPI_Wait(&request, &status);
    EXPECT_EQUAL(count_in(&status, MPI_LONG), 5);
    for (int i = 0; i < 2 * ITEMS; i++)
        EXPECT_EQUAL(items[i], i % 2 || i >= 10 ? 0 : -256 + i / 2 * world_size + world_rank);
}

/* The representation "decimal" stores each int as DIGITS digits, and has no negative ones. */
static int decimal_extent(MPI_Datatype datatype, MPI_Aint *extent, void *state)
{
    *extent = *(int *)state;
    return datatype == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static int to_decimal_c(void *memory, MPI_Datatype datatype, MPI_Count count, void *stored,
                        MPI_Offset position, void *state)
{
    (void)datatype, (void)state;
    for (MPI_Count i = 0; i < count; i++) {
        char text[16];
        int item = ((int *)memory)[position + i];
        if (item < 0)
            return MPI_ERR_ARG;
        snprintf(text, sizeof text, "%0*d", DIGITS, item);
        memcpy((char *)stored + i * DIGITS, text, DIGITS);
    }
    return MPI_SUCCESS;
}

static int from_decimal_c(void *memory, MPI_Datatype datatype, MPI_Count count, void *stored,
                          MPI_Offset position, void *state)
{
    (void)datatype, (void)state;
    for (MPI_Count i = 0; i < count; i++) {
        char text[DIGITS + 1] = "", *end;
        memcpy(text, (char *)stored + i * DIGITS, DIGITS);
        ((int *)memory)[position + i] = (int)strtol(text, &end, 10);
        if (*end)
            return MPI_ERR_ARG;
    }
    return MPI_SUCCESS;
}

static int to_decimal(void *memory, MPI_Datatype datatype, int count, void *stored,
                      MPI_Offset position, void *state)
{
    return to_decimal_c(memory, datatype, count, stored, position, state);
}

static int from_decimal(void *memory, MPI_Datatype datatype, int count, void *stored,
                        MPI_Offset position, void *state)
{
    return from_decimal_c(memory, datatype, count, stored, position, state);
}

static void check_decimal(MPI_File file, const char *name, int first)
{
    int items[ITEMS];
    char text[DIGITS + 1] = "";
    MPI_Status status;
    MPI_Datatype triple;
    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    for (int i = 0; i < ITEMS; i++)
        items[i] = first + 100 * world_rank + i;
    deal_blocks(file, MPI_INT, 2, name);
    EXPECT_EQUAL(extent_in(file, triple), 3 * DIGITS);
    MPI_File_write_all(file, items, ITEMS / 3, triple, &status);
    EXPECT_EQUAL(count_in(&status, triple), ITEMS / 3);
    read_plainly(text, DIGITS, (2 * world_size + 2 * world_rank + 1) * DIGITS);
    EXPECT_EQUAL(strtol(text, NULL, 10), items[3]);

    memset(items, 0, sizeof items);
    MPI_File_read_at(file, 3, items, ITEMS / 3, triple, &status);
    EXPECT_EQUAL(count_in(&status, MPI_INT), ITEMS - 3);
    for (int i = 0; i < ITEMS; i++)
        EXPECT_EQUAL(items[i], i < ITEMS - 3 ? first + 100 * world_rank + i + 3 : 0);
    MPI_Type_free(&triple);
}

static void check_failed_conversions(MPI_File file)
{
    MPI_Aint extent;
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    EXPECT_EQUAL(MPI_File_write_all(file, &(int){-1}, 1, MPI_INT, MPI_STATUS_IGNORE),
                 MPI_ERR_CONVERSION);
    EXPECT_EQUAL(MPI_File_get_type_extent(file, MPI_DOUBLE, &extent), MPI_ERR_CONVERSION);

    /* With no conversion function, an int is stored as it is. */
    static int native_bytes = sizeof(int);
    MPI_Register_datarep("as-is", MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, decimal_extent,
                         &native_bytes);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "as-is", MPI_INFO_NULL);
    MPI_File_write_all(file, "ABCD", 1, MPI_INT, MPI_STATUS_IGNORE);
    char text[5] = "";
    read_plainly(text, 4, 0);
    EXPECT(strcmp(text, "ABCD") == 0);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "decimal", MPI_INFO_NULL);
    EXPECT_EQUAL(MPI_File_read(file, &(int){0}, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_CONVERSION);
}

int main(void)
{
    static int digits = DIGITS;
    job_start();
    enter_scratch_folder();
    MPI_File file = open_scratch_file();
    check_extents(file);
    check_external32(file);

    MPI_Register_datarep("decimal", from_decimal, to_decimal, decimal_extent, &digits);
    MPI_Register_datarep_c("large", from_decimal_c, to_decimal_c, decimal_extent, &digits);
    EXPECT_EQUAL(MPI_Register_datarep("large", NULL, NULL, decimal_extent, NULL),
                 MPI_ERR_DUP_DATAREP);
    EXPECT_EQUAL(MPI_Register_datarep("native", NULL, NULL, decimal_extent, NULL),
                 MPI_ERR_DUP_DATAREP);
    check_decimal(file, "decimal", 1000);
    check_decimal(file, "large", 2000);
    check_failed_conversions(file);

    MPI_File_close(&file);
    leave_scratch_folder();
    return job_finish();
}
