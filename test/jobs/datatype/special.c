/* What random trees do not reach: huge and deep types, addresses, old names, selection, errors.
 *
 * Ranks: 1
 */
#include "test/jobs/job.h"

#include <limits.h>
#include <stddef.h>

static void copy(const void *from, int from_count, MPI_Datatype from_type, void *to, int to_count,
                 MPI_Datatype to_type)
{
    EXPECT_EQUAL(MPI_Sendrecv(from, from_count, from_type, 0, 0, to, to_count, to_type, 0, 0,
                              MPI_COMM_SELF, MPI_STATUS_IGNORE),
                 MPI_SUCCESS);
}

static MPI_Count size_of(MPI_Datatype type)
{
    MPI_Count size = -1;
    MPI_Type_size_c(type, &size);
    return size;
}

/* Counts that no machine could list, so these types take constant memory. */
static void huge_types(void)
{
    const MPI_Count blocks = 1000000000000;
    MPI_Datatype type;
    MPI_Type_vector_c(blocks, 1, 3, MPI_INT, &type);
    EXPECT_EQUAL(MPI_Type_commit(&type), MPI_SUCCESS);
    int small;
    MPI_Count lb;
    MPI_Count large;
    MPI_Type_size(type, &small);
    MPI_Type_size_x(type, &large);
    EXPECT(small == MPI_UNDEFINED && large == 4 * blocks);
    MPI_Type_get_extent_x(type, &lb, &large);
    EXPECT(lb == 0 && large == 12 * blocks - 8);
    MPI_Type_get_true_extent_x(type, &lb, &large);
    EXPECT(lb == 0 && large == 12 * blocks - 8);
    MPI_Pack_size(1, type, MPI_COMM_SELF, &small);
    MPI_Pack_size_c(2, type, MPI_COMM_SELF, &large);
    EXPECT(small == MPI_UNDEFINED && large == 8 * blocks);

    MPI_Status status = {0};
    MPI_Status_set_elements_x(&status, type, blocks + 5);
    MPI_Get_elements(&status, type, &small);
    MPI_Get_elements_x(&status, type, &large);
    EXPECT(small == MPI_UNDEFINED && large == blocks + 5);
    EXPECT_EQUAL(MPI_Status_set_elements_c(&status, type, INT64_MAX), MPI_ERR_COUNT);

    int numbers[7] = {0};
    copy((int[]){4, 5, 6}, 3, MPI_INT, numbers, 1, type);
    EXPECT(numbers[0] == 4 && numbers[1] == 0 && numbers[3] == 5 && numbers[6] == 6);
    MPI_Datatype overflowing;
    EXPECT_EQUAL(MPI_Type_contiguous(INT_MAX, type, &overflowing), MPI_ERR_ARG);
    EXPECT_EQUAL(MPI_Type_vector_c(2, 1, INT64_MAX, type, &overflowing), MPI_ERR_ARG);
    MPI_Type_free(&type);
}

static void expect_large_contents(MPI_Datatype type, int int_count, const MPI_Count *wanted,
                                  int count)
{
    MPI_Count lengths[4];
    int ints[8];
    MPI_Count counts[8];
    MPI_Datatype parts[2];
    MPI_Type_get_envelope_c(type, &lengths[0], &lengths[1], &lengths[2], &lengths[3], ints);
    EXPECT(lengths[0] == int_count && lengths[1] == 0 && lengths[2] == count);
    EXPECT_EQUAL(MPI_Type_get_envelope(type, ints, ints, ints, ints), MPI_ERR_TYPE);
    EXPECT_EQUAL(MPI_Type_get_contents_c(type, 8, 0, count - 1, 2, ints, NULL, counts, parts),
                 MPI_ERR_ARG);
    MPI_Type_get_contents_c(type, 8, 0, count, 2, ints, NULL, counts, parts);
    EXPECT(memcmp(counts, wanted, (size_t)count * sizeof *counts) == 0 && parts[0] == MPI_INT);
    MPI_Type_free(&type);
}

static void large_forms_decode(void)
{
    const MPI_Count big = 5000000000;
    const MPI_Count list[] = {2, big, 3, -8, big};
    const MPI_Count blocks[] = {2, big, -8, 16};
    MPI_Datatype type;
    MPI_Type_contiguous_c(big, MPI_INT, &type);
    expect_large_contents(type, 0, &big, 1);
    MPI_Type_create_hvector_c(2, big, 3, MPI_INT, &type);
    expect_large_contents(type, 0, list, 3);
    MPI_Type_create_resized_c(MPI_INT, 2, big, &type);
    expect_large_contents(type, 0, list, 2);
    MPI_Type_indexed_c(2, list + 1, list + 3, MPI_INT, &type);
    expect_large_contents(type, 0, list, 5);
    MPI_Type_create_hindexed_c(2, list + 1, list + 3, MPI_INT, &type);
    expect_large_contents(type, 0, list, 5);
    MPI_Type_create_struct_c(2, list + 1, list + 3, (MPI_Datatype[]){MPI_INT, MPI_CHAR}, &type);
    EXPECT_EQUAL(size_of(type), 4 * big + 3);
    expect_large_contents(type, 0, list, 5);
    MPI_Type_create_indexed_block_c(2, big, blocks + 2, MPI_INT, &type);
    expect_large_contents(type, 0, blocks, 4);
    MPI_Type_create_hindexed_block_c(2, big, blocks + 2, MPI_INT, &type);
    expect_large_contents(type, 0, blocks, 4);
    const MPI_Count slice[] = {big, 7, big - 7};
    MPI_Type_create_subarray_c(1, slice, slice + 1, slice + 2, MPI_ORDER_C, MPI_INT, &type);
    expect_large_contents(type, 2, slice, 3);
    MPI_Type_create_darray_c(2, 1, 1, &big, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){1}, (int[]){2},
                             MPI_ORDER_C, MPI_INT, &type);
    EXPECT_EQUAL(size_of(type), 2 * big);
    expect_large_contents(type, 7, &big, 1);
}

static void deep_nesting(void)
{
    enum { LEVELS = 100000, BRANCHING_LEVELS = 10000 };
    MPI_Datatype type;
    MPI_Datatype outer;
    MPI_Type_vector(2, 1, 2, MPI_CHAR, &type);
    for (int level = 0; level < LEVELS; level++, type = outer) {
        MPI_Type_contiguous(1, type, &outer);
        MPI_Type_free(&type);
    }
    /* Each level adds the next even byte, until the limit refuses. */
    int count = 2;
    while (MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 2 * count},
                                  (MPI_Datatype[]){type, MPI_CHAR}, &outer) == MPI_SUCCESS) {
        MPI_Type_free(&type);
        type = outer;
        count++;
    }
    EXPECT_EQUAL(count, 2 + BRANCHING_LEVELS);
    static unsigned char from[2 * (2 + BRANCHING_LEVELS)];
    static unsigned char to[2 + BRANCHING_LEVELS];
    fill_pattern(from, sizeof from, 1);
    MPI_Type_commit(&type);
    copy(from, 1, type, to, LENGTH(to), MPI_CHAR);
    for (int i = 0; i < LENGTH(to); i++)
        EXPECT_EQUAL(to[i], from[2 * i]);
    MPI_Type_free(&type);
}

static void absolute_addresses(void)
{
    static int number = 7;
    double reals[2] = {0.5, 1.5};
    MPI_Aint addresses[3];
    MPI_Get_address(&number, &addresses[0]);
    MPI_Get_address(&reals[1], &addresses[1]);
    MPI_Address(reals, &addresses[2]);
    EXPECT_EQUAL(MPI_Aint_diff(addresses[1], addresses[2]), sizeof(double));
    EXPECT_EQUAL(MPI_Aint_add(addresses[2], sizeof(double)), addresses[1]);

    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){addresses[1], addresses[0]},
                           (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &type);
    MPI_Type_commit(&type);
    struct {
        double real;
        int number;
    } pair;
    copy(MPI_BOTTOM, 1, type, &pair, 1, MPI_DOUBLE_INT);
    EXPECT(pair.real == 1.5 && pair.number == 7);
    MPI_Type_free(&type);
}

static void expect_old_bounds(MPI_Datatype type, MPI_Aint lb, MPI_Aint ub)
{
    MPI_Aint bounds[3];
    MPI_Type_lb(type, &bounds[0]);
    MPI_Type_ub(type, &bounds[1]);
    MPI_Type_extent(type, &bounds[2]);
    EXPECT(bounds[0] == lb && bounds[1] == ub && bounds[2] == ub - lb);
    MPI_Type_free(&type);
}

static void removed_names(void)
{
    MPI_Datatype marked;
    MPI_Datatype type;
    MPI_Type_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){-3, 0, 6},
                    (MPI_Datatype[]){MPI_LB, MPI_INT, MPI_UB}, &marked);
    MPI_Type_hvector(2, 2, 100, marked, &type);
    expect_old_bounds(type, -3, 115);
    MPI_Type_hindexed(2, (int[]){1, 0}, (MPI_Aint[]){8, 99}, marked, &type);
    expect_old_bounds(type, 5, 14);
    expect_old_bounds(marked, -3, 6);
    MPI_Type_struct(2, (int[]){9, 1}, (MPI_Aint[]){4, 5}, (MPI_Datatype[]){MPI_INT, MPI_UB}, &type);
    expect_old_bounds(type, 4, 5);
}

static void external32(void)
{
    struct record {
        long number;
        long double wide;
        float parts[2];
        wchar_t letter;
    } record = {-2, 1.5L, {1, -2}, 0xfe01}, back = {0};
    static const unsigned char wanted[] = {0xff, 0xff,        0xff, 0xfe,        0x3f,        0xff,
                                           0x80, [20] = 0x3f, 0x80, [24] = 0xc0, [28] = 0xfe, 0x01};
    const MPI_Aint offsets[] = {offsetof(struct record, number), offsetof(struct record, wide),
                                offsetof(struct record, parts), offsetof(struct record, letter)};
    MPI_Datatype type;
    MPI_Type_create_struct(4, (int[]){1, 1, 1, 1}, offsets,
                           (MPI_Datatype[]){MPI_LONG, MPI_LONG_DOUBLE, MPI_C_COMPLEX, MPI_WCHAR},
                           &type);
    MPI_Type_commit(&type);
    unsigned char packed[sizeof wanted];
    MPI_Aint size;
    MPI_Aint position = 0;
    EXPECT_EQUAL(MPI_Pack_external_size("native", 1, type, &size), MPI_ERR_UNSUPPORTED_DATAREP);
    MPI_Pack_external_size("external32", 1, type, &size);
    EXPECT_EQUAL(size, sizeof wanted);
    EXPECT_EQUAL(MPI_Pack_external("external32", &record, 1, type, packed, size - 1, &position),
                 MPI_ERR_TRUNCATE);
    MPI_Pack_external("external32", &record, 1, type, packed, size, &position);
    EXPECT(position == size && memcmp(packed, wanted, sizeof wanted) == 0);
    position = 0;
    MPI_Unpack_external("external32", packed, size, &position, &back, 1, type);
    EXPECT(back.number == -2 && back.wide == 1.5L && back.parts[1] == -2 && back.letter == 0xfe01);
    MPI_Type_free(&type);
}

static void selected_types(void)
{
    MPI_Datatype type;
    MPI_Datatype again;
    int ints[4];
    MPI_Type_create_f90_real(7, MPI_UNDEFINED, &type);
    MPI_Type_create_f90_real(7, MPI_UNDEFINED, &again);
    EXPECT(type == again && size_of(type) == 8);
    MPI_Type_get_contents(type, 2, 0, 0, ints, NULL, NULL);
    EXPECT(ints[0] == 7 && ints[1] == MPI_UNDEFINED);
    EXPECT_EQUAL(MPI_Type_free(&again), MPI_ERR_TYPE);
    MPI_Type_create_f90_complex(MPI_UNDEFINED, 37, &type);
    EXPECT_EQUAL(size_of(type), 8);
    MPI_Type_create_f90_integer(10, &type);
    MPI_Type_get_envelope(type, &ints[0], &ints[1], &ints[2], &ints[3]);
    EXPECT(size_of(type) == 8 && ints[0] == 1 && ints[3] == MPI_COMBINER_F90_INTEGER);
    EXPECT_EQUAL(MPI_Type_create_f90_real(34, 1, &type), MPI_ERR_ARG);
    EXPECT_EQUAL(MPI_Type_create_f90_integer(39, &type), MPI_ERR_ARG);

    MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &type);
    EXPECT(type == MPI_COMPLEX16);
    EXPECT_EQUAL(MPI_Type_match_size(MPI_TYPECLASS_REAL, 3, &type), MPI_ERR_ARG);
    MPI_Type_get_value_index(MPI_SHORT, MPI_INT, &type);
    EXPECT(type == MPI_SHORT_INT);
    MPI_Type_get_value_index(MPI_FLOAT, MPI_UINT64_T, &type);
    EXPECT(type == MPI_DATATYPE_NULL);
}

static void expect_name(MPI_Datatype type, const char *wanted)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Type_get_name(type, name, &length);
    EXPECT(strcmp(name, wanted) == 0 && length == (int)strlen(wanted));
}

static int count_deletion(MPI_Datatype type, int keyval, void *value, void *state)
{
    (void)keyval;
    (void)state;
    *(int *)value += size_of(type) == sizeof(int);
    return MPI_SUCCESS;
}

static void names_and_attributes(void)
{
    MPI_Datatype type;
    MPI_Datatype twin;
    int keyval;
    int deletions = 0;
    MPI_Type_dup(MPI_INT, &type);
    MPI_Type_set_name(type, " counter  ");
    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, count_deletion, &keyval, NULL);
    MPI_Type_set_attr(type, keyval, &deletions);
    MPI_Type_dup(type, &twin);
    expect_name(type, " counter");
    expect_name(twin, "");
    expect_name(MPI_2INT, "MPI_2INT");
    expect_name(MPI_DATATYPE_NULL, "MPI_DATATYPE_NULL");

    void *value;
    int found;
    MPI_Type_delete_attr(type, keyval);
    MPI_Type_get_attr(type, keyval, &value, &found);
    EXPECT(!found && deletions == 1);
    MPI_Type_get_attr(twin, keyval, &value, &found);
    EXPECT(found && value == &deletions);
    MPI_Type_free_keyval(&keyval);
    MPI_Type_free(&type);
    MPI_Type_free(&twin);
    EXPECT(deletions == 2 && keyval == MPI_KEYVAL_INVALID && twin == MPI_DATATYPE_NULL);
}

static void bad_arguments(void)
{
    MPI_Datatype type = MPI_INT;
    const int two[] = {2};
    const int one[] = {1};
    const int block[] = {MPI_DISTRIBUTE_BLOCK};
    EXPECT_EQUAL(MPI_Type_free(&type), MPI_ERR_TYPE);
    EXPECT_EQUAL(MPI_Type_get_contents(MPI_INT, 0, 0, 0, NULL, NULL, NULL), MPI_ERR_TYPE);
    EXPECT_EQUAL(MPI_Type_contiguous(-1, MPI_INT, &type), MPI_ERR_COUNT);
    EXPECT_EQUAL(MPI_Type_vector(1, -1, 1, MPI_INT, &type), MPI_ERR_ARG);
    EXPECT_EQUAL(MPI_Type_indexed(1, (int[]){-1}, one, MPI_INT, &type), MPI_ERR_ARG);
    EXPECT_EQUAL(
        MPI_Type_create_struct(1, one, (MPI_Aint[]){0}, (MPI_Datatype[]){MPI_DATATYPE_NULL}, &type),
        MPI_ERR_TYPE);
    EXPECT_EQUAL(MPI_Type_create_subarray(1, two, two, one, MPI_ORDER_C, MPI_INT, &type),
                 MPI_ERR_ARG);
    EXPECT_EQUAL(MPI_Type_create_subarray(1, two, one, one, -5, MPI_INT, &type), MPI_ERR_ARG);
    EXPECT_EQUAL(MPI_Type_create_darray(3, 0, 1, two, block, one, two, MPI_ORDER_C, MPI_INT, &type),
                 MPI_ERR_ARG);
    EXPECT_EQUAL(MPI_Type_create_darray(1, 0, 1, two, block, one, one, MPI_ORDER_C, MPI_INT, &type),
                 MPI_ERR_ARG);

    int numbers[2] = {0};
    int position = 1;
    MPI_Type_contiguous(1, MPI_INT, &type);
    EXPECT_EQUAL(MPI_Pack(one, 1, type, numbers, 8, &position, MPI_COMM_SELF), MPI_ERR_TYPE);
    EXPECT_EQUAL(MPI_Pack(one, 1, MPI_INT, numbers, 4, &position, MPI_COMM_SELF), MPI_ERR_TRUNCATE);
    EXPECT_EQUAL(MPI_Unpack(one, 4, &position, numbers, 1, MPI_INT, MPI_COMM_SELF),
                 MPI_ERR_TRUNCATE);
    EXPECT(position == 1 && numbers[0] == 0);
    MPI_Type_free(&type);
}

int main(void)
{
    job_start();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    huge_types();
    large_forms_decode();
    deep_nesting();
    absolute_addresses();
    removed_names();
    external32();
    selected_types();
    names_and_attributes();
    bad_arguments();
    return job_finish();
}
