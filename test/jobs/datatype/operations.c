/* Operations, through MPI_Reduce_local. The arithmetic kernels have a unit test.
 *
 * Ranks: 1
 */
#include "test/jobs/job.h"

#include <complex.h>
#include <limits.h>
#include <stddef.h>

enum { PADDING = 0x5a };

/* A win, a loss, a tie that the left index breaks and one that the right does. */
#define CHECK_PAIRS(value_type, index_type, datatype)                                              \
    do {                                                                                           \
        struct pair {                                                                              \
            value_type value;                                                                      \
            index_type index;                                                                      \
        } in[] = {{5, 7}, {1, 0}, {3, 0}, {3, 9}}, inout[LENGTH(in)];                              \
        memset(inout, PADDING, sizeof inout);                                                      \
        for (int i = 0; i < LENGTH(in); i++) {                                                     \
            inout[i].value = 3;                                                                    \
            inout[i].index = 4;                                                                    \
        }                                                                                          \
        MPI_Reduce_local(in, inout, LENGTH(in), datatype, MPI_MAXLOC);                             \
        EXPECT(inout[0].value == 5 && inout[0].index == 7 && inout[1].index == 4);                 \
        EXPECT(inout[2].index == 0 && inout[3].index == 4);                                        \
        MPI_Reduce_local(in, inout, LENGTH(in), datatype, MPI_MINLOC);                             \
        EXPECT(inout[1].value == 1 && inout[1].index == 0);                                        \
        expect_padding(inout, sizeof(value_type), offsetof(struct pair, index));                   \
        expect_padding(inout, offsetof(struct pair, index) + sizeof(index_type), sizeof *inout);   \
    } while (0)

static void expect_padding(const void *data, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++)
        EXPECT_EQUAL(((const unsigned char *)data)[i], PADDING);
}

static void locations(void)
{
    CHECK_PAIRS(short, int, MPI_SHORT_INT);
    CHECK_PAIRS(int, int, MPI_2INT);
    CHECK_PAIRS(long, int, MPI_LONG_INT);
    CHECK_PAIRS(float, int, MPI_FLOAT_INT);
    CHECK_PAIRS(double, int, MPI_DOUBLE_INT);
    CHECK_PAIRS(long double, int, MPI_LONG_DOUBLE_INT);
    CHECK_PAIRS(double, double, MPI_2DOUBLE_PRECISION);
}

static void complex_numbers(void)
{
    double complex in = 1 + 2 * I;
    double complex inout = 3 - I;
    MPI_Reduce_local(&in, &inout, 1, MPI_C_DOUBLE_COMPLEX, MPI_PROD);
    EXPECT(inout == 5 + 5 * I);
    MPI_Reduce_local(&in, &inout, 1, MPI_DOUBLE_COMPLEX, MPI_SUM);
    EXPECT(inout == 6 + 7 * I);
}

static void derived_types(void)
{
    enum { COUNT = 5000 };
    static int in[2 * COUNT];
    static int inout[2 * COUNT];
    for (int i = 0; i < 2 * COUNT; i++)
        in[i] = inout[i] = i;
    MPI_Datatype evens;
    MPI_Type_vector(COUNT, 1, 2, MPI_INT, &evens);
    MPI_Type_commit(&evens);
    MPI_Reduce_local(in, inout, 1, evens, MPI_SUM);
    for (int i = 0; i < 2 * COUNT; i++)
        EXPECT_EQUAL(inout[i], i % 2 ? i : 2 * i);
    MPI_Type_free(&evens);
}

static void subtract(void *in, void *inout, int *length, MPI_Datatype *datatype)
{
    EXPECT(*datatype == MPI_INT);
    for (int i = 0; i < *length; i++)
        ((int *)inout)[i] = ((int *)in)[i] - ((int *)inout)[i];
}

/* These two get a type whose elements all lie on one counter. */
static void count_by_int(void *in, void *inout, int *length, MPI_Datatype *datatype)
{
    (void)in;
    (void)datatype;
    *(MPI_Count *)inout += *length;
}

static void count_at_once(void *in, void *inout, MPI_Count *length, MPI_Datatype *datatype)
{
    (void)in;
    (void)datatype;
    *(MPI_Count *)inout = *length;
}

static void user_operations(void)
{
    MPI_Op op;
    int commutes;
    int numbers[] = {1, 2};
    MPI_Op_create(subtract, false, &op);
    MPI_Op_commutative(op, &commutes);
    MPI_Reduce_local((int[]){10, 20}, numbers, 2, MPI_INT, op);
    EXPECT(!commutes && numbers[0] == 9 && numbers[1] == 18);
    MPI_Op_free(&op);
    MPI_Op_commutative(MPI_MAXLOC, &commutes);
    EXPECT(commutes && op == MPI_OP_NULL);

    const MPI_Count many = 3LL * INT_MAX + 1;
    MPI_Datatype piled;
    MPI_Op counters[2];
    MPI_Type_create_resized(MPI_COUNT, 0, 0, &piled);
    MPI_Type_commit(&piled);
    MPI_Op_create(count_by_int, true, &counters[0]);
    MPI_Op_create_c(count_at_once, true, &counters[1]);
    for (int i = 0; i < LENGTH(counters); i++) {
        MPI_Count seen = 0;
        MPI_Reduce_local_c(&many, &seen, many, piled, counters[i]);
        EXPECT_EQUAL(seen, many);
        MPI_Op_free(&counters[i]);
    }
    MPI_Type_free(&piled);
}

static void refusals(void)
{
    double in[4] = {0};
    double inout[4] = {0};
    MPI_Op op = MPI_SUM;
    MPI_Datatype mixed;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8},
                           (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &mixed);
    MPI_Type_commit(&mixed);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    EXPECT_EQUAL(MPI_Reduce_local(in, inout, 1, mixed, MPI_SUM), MPI_ERR_OP);
    EXPECT_EQUAL(MPI_Reduce_local(in, inout, 1, MPI_DOUBLE, MPI_BAND), MPI_ERR_OP);
    EXPECT_EQUAL(MPI_Reduce_local(in, inout, 1, MPI_DOUBLE, MPI_MAXLOC), MPI_ERR_OP);
    EXPECT_EQUAL(MPI_Reduce_local(in, inout, 1, MPI_C_COMPLEX, MPI_MAX), MPI_ERR_OP);
    EXPECT_EQUAL(MPI_Reduce_local(in, inout, 1, MPI_2INT, MPI_SUM), MPI_ERR_OP);
    if (!IS_OPENMPI_ABI)
        EXPECT_EQUAL(MPI_Reduce_local(in, in, 1, MPI_DOUBLE, MPI_SUM), MPI_ERR_BUFFER);
    EXPECT_EQUAL(MPI_Op_free(&op), MPI_ERR_OP);
    EXPECT_EQUAL(MPI_Op_create(NULL, true, &op), MPI_ERR_ARG);
    MPI_Type_free(&mixed);
}

int main(void)
{
    job_start();
    locations();
    complex_numbers();
    derived_types();
    user_operations();
    refusals();
    return job_finish();
}
