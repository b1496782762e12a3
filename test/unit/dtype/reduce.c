/* The reduction kernels, at every SIMD level that this CPU has. */
#include "dtype/reduce.h"
#include "dtype/half.h"
#include "test/unit/unit.h"

#include <math.h>

enum { COUNT = 77, LARGEST_ELEMENT = 32 };

static struct element element_of(enum family family, enum format format)
{
    return (struct element){family, format, FORMAT_NONE, (uint8_t)format_bytes(format)};
}

static __int128 load_integer(const unsigned char *from, enum format format)
{
    int bytes = format_bytes(format);
    __int128 value = format <= FORMAT_INT128 && from[bytes - 1] > INT8_MAX ? -1 : 0;
    memcpy(&value, from, (size_t)bytes);
    return value;
}

static unsigned __int128 combine_integers(enum reduce_op op, __int128 a, __int128 b)
{
    const unsigned __int128 results[] = {
        [REDUCE_SUM] = (unsigned __int128)a + b,
        [REDUCE_PROD] = (unsigned __int128)a * b,
        [REDUCE_MIN] = a < b ? a : b,
        [REDUCE_MAX] = a < b ? b : a,
        [REDUCE_LAND] = a && b,
        [REDUCE_LOR] = a || b,
        [REDUCE_LXOR] = !a != !b,
        [REDUCE_BAND] = a & b,
        [REDUCE_BOR] = a | b,
        [REDUCE_BXOR] = a ^ b,
    };
    return results[op];
}

/* The arrays start at an odd address, and a third of their elements are zero. */
static void check_integers(enum simd_level level, enum reduce_op op, enum format format)
{
    static uint64_t state;
    unsigned char left[1 + COUNT * LARGEST_ELEMENT];
    unsigned char right[sizeof left];
    unsigned char wanted[sizeof left];
    int bytes = format_bytes(format);
    for (int i = 0; i < (int)sizeof left; i++) {
        left[i] = (i - 1) / bytes % 3 ? (unsigned char)mix64(++state) : 0;
        right[i] = wanted[i] = (i - 1) / bytes / 3 % 3 ? (unsigned char)mix64(++state) : 0;
    }
    for (int at = 1; at < 1 + COUNT * bytes; at += bytes) {
        unsigned __int128 result =
            combine_integers(op, load_integer(left + at, format), load_integer(right + at, format));
        memcpy(wanted + at, &result, (size_t)bytes);
    }
    reduce_kernel_at(level, op, element_of(FAMILY_INTEGER, format))(right + 1, left + 1, right + 1,
                                                                    COUNT);
    ck_assert_msg(memcmp(right, wanted, sizeof right) == 0, "op %d on format %d", op, format);
}

START_TEST(integers_match_a_serial_loop)
{
    for (enum simd_level level = SIMD_BASELINE; level <= cpu_simd_level(); level++)
        for (enum reduce_op op = REDUCE_SUM; op <= REDUCE_BXOR; op++)
            for (enum format format = FORMAT_INT8; format <= FORMAT_UINT64; format++)
                check_integers(level, op, format);
}

static double combine_reals(enum reduce_op op, double a, double b)
{
    if (isnan(a) || isnan(b))
        return isnan(a) ? a : b;
    const double results[] = {a + b, a * b, b < a ? b : a, b > a ? b : a};
    return results[op];
}

/* Every lane of the body and of the tail must hold the same bits. */
#define CHECK_REALS(type, format, value_bytes)                                                     \
    do {                                                                                           \
        type left[COUNT];                                                                          \
        type right[COUNT];                                                                         \
        type wanted = (type)combine_reals(op, a, b);                                               \
        for (int i = 0; i < COUNT; i++) {                                                          \
            left[i] = (type)a;                                                                     \
            right[i] = (type)b;                                                                    \
        }                                                                                          \
        reduce_kernel_at(level, op, element_of(FAMILY_REAL, format))(left, left, right, COUNT);    \
        for (int i = 0; i < COUNT; i++)                                                            \
            if (memcmp((char *)&left[i], (char *)&wanted, value_bytes) != 0)                       \
                ck_abort_msg("op %d on %g and %g as " #type ", lane %d", op, a, b, i);             \
    } while (0)

static void check_reals(enum simd_level level, enum reduce_op op, double a, double b)
{
    CHECK_REALS(float, FORMAT_FLOAT, sizeof(float));
    CHECK_REALS(double, FORMAT_DOUBLE, sizeof(double));
    CHECK_REALS(long double, FORMAT_LONG_DOUBLE, LONG_DOUBLE_VALUE_BYTES);
    CHECK_REALS(quad, FORMAT_QUAD, sizeof(quad));
}

START_TEST(nan_and_signed_zero_are_alike_in_every_lane)
{
    const double values[] = {0.0, -0.0, 1.5, -3, NAN, -NAN};
    for (enum simd_level level = SIMD_BASELINE; level <= cpu_simd_level(); level++)
        for (enum reduce_op op = REDUCE_SUM; op <= REDUCE_MAX; op++)
            for (size_t i = 0; i < ARRAY_LENGTH(values); i++)
                for (size_t j = 0; j < ARRAY_LENGTH(values); j++)
                    check_reals(level, op, values[i], values[j]);
}

START_TEST(halves_round_to_the_nearest_even)
{
    ck_assert(half_to_float(0x3e00) == 1.5F && half_to_float(1) == 0x1p-24F);
    ck_assert(isnan(half_to_float(half_from_float(NAN))));
    ck_assert_int_eq(half_from_float(-65520), HALF_SIGN | HALF_INFINITY);
    for (int half = 0; half < HALF_INFINITY - 1; half++) {
        float value = half_to_float((uint16_t)half);
        float tie = (value + half_to_float((uint16_t)(half + 1))) / 2;
        if (half_from_float(value) != half || half_from_float(tie) != half + half % 2)
            ck_abort_msg("half %#x", half);
    }
    uint16_t number = half_from_float(1.5F);
    reduce_kernel_for(REDUCE_PROD, element_of(FAMILY_REAL, FORMAT_HALF))(&number, &number, &number,
                                                                         1);
    ck_assert(half_to_float(number) == 2.25F);
}

UNIT_MAIN(integers_match_a_serial_loop, nan_and_signed_zero_are_alike_in_every_lane,
          halves_round_to_the_nearest_even)
