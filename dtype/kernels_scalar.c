/* Kernels that take one element at a time: rare formats, complex numbers and pairs. */
#include "dtype/half.h"
#include "dtype/reduce.h"

/* For each format: a type to compute in, and load_FORMAT() and store_FORMAT() at any address. */
#define DEFINE_FORMAT(format, type, value_bytes)                                                   \
    typedef type format##_value;                                                                   \
    __attribute__((unused)) static inline type load_##format(const char *from)                     \
    {                                                                                              \
        type value;                                                                                \
        memcpy(&value, from, sizeof value);                                                        \
        return value;                                                                              \
    }                                                                                              \
    __attribute__((unused)) static inline void store_##format(char *to, type value)                \
    {                                                                                              \
        memset(to, 0, sizeof value);                                                               \
        memcpy(to, &value, value_bytes);                                                           \
    }

DEFINE_FORMAT(INT8, int8_t, 1)
DEFINE_FORMAT(INT16, int16_t, 2)
DEFINE_FORMAT(INT32, int32_t, 4)
DEFINE_FORMAT(INT64, int64_t, 8)
DEFINE_FORMAT(INT128, __int128, 16)
DEFINE_FORMAT(UINT8, uint8_t, 1)
DEFINE_FORMAT(UINT16, uint16_t, 2)
DEFINE_FORMAT(UINT32, uint32_t, 4)
DEFINE_FORMAT(UINT64, uint64_t, 8)
DEFINE_FORMAT(FLOAT, float, 4)
DEFINE_FORMAT(DOUBLE, double, 8)
DEFINE_FORMAT(LONG_DOUBLE, long double, LONG_DOUBLE_VALUE_BYTES)
DEFINE_FORMAT(QUAD, quad, 16)

typedef float HALF_value;

static inline float load_HALF(const char *from)
{
    return half_to_float(load_UINT16(from));
}

static inline void store_HALF(char *to, float value)
{
    store_UINT16(to, half_from_float(value));
}

#define BYTES(format) ((int64_t)format_bytes(FORMAT_##format))
#define IS_NAN(a) ((a) != (a)) /* NOLINT(misc-redundant-expression) */
#define MIN_WINS(a, b) (!IS_NAN(b) && (IS_NAN(a) || (a) < (b)))
#define MAX_WINS(a, b) (!IS_NAN(b) && (IS_NAN(a) || (a) > (b)))

#define SUM(a, b) (IS_NAN(a) ? (a) : (a) + (b))
#define PROD(a, b) (IS_NAN(a) ? (a) : (a) * (b))
#define MIN(a, b) (MIN_WINS(b, a) ? (b) : (a))
#define MAX(a, b) (MAX_WINS(b, a) ? (b) : (a))
#define WRAPPING_SUM(a, b) ((__int128)((unsigned __int128)(a) + (b)))
#define WRAPPING_PROD(a, b) ((__int128)((unsigned __int128)(a) * (b)))
#define LAND(a, b) ((a) && (b))
#define LOR(a, b) ((a) || (b))
#define LXOR(a, b) (!(a) != !(b))
#define BAND(a, b) ((a) & (b))
#define BOR(a, b) ((a) | (b))
#define BXOR(a, b) ((a) ^ (b))

/* Defines a kernel from the block that follows, which combines one element. */
#define KERNEL(name, element_bytes)                                                                \
    static inline void name##_one(char *out, const char *left, const char *right);                 \
    static void name(void *out, const void *left, const void *right, int64_t count)                \
    {                                                                                              \
        for (int64_t at = 0; at < count * (element_bytes); at += (element_bytes))                  \
            name##_one((char *)out + at, (const char *)left + at, (const char *)right + at);       \
    }                                                                                              \
    static inline void name##_one(char *out, const char *left, const char *right)

#define DEFINE_SCALAR(op, format, formula)                                                         \
    KERNEL(op##_##format, BYTES(format))                                                           \
    {                                                                                              \
        format##_value a = load_##format(left);                                                    \
        format##_value b = load_##format(right);                                                   \
        store_##format(out, formula(a, b));                                                        \
    }
#define LIST_SCALAR(op, format, formula) [FORMAT_##format][REDUCE_##op] = op##_##format,

#define REAL_SCALARS(X, format)                                                                    \
    X(SUM, format, SUM) X(PROD, format, PROD) X(MIN, format, MIN) X(MAX, format, MAX)

#define SCALARS(X)                                                                                 \
    REAL_SCALARS(X, HALF)                                                                          \
    REAL_SCALARS(X, LONG_DOUBLE)                                                                   \
    REAL_SCALARS(X, QUAD)                                                                          \
    X(SUM, INT128, WRAPPING_SUM)                                                                   \
    X(PROD, INT128, WRAPPING_PROD)                                                                 \
    X(MIN, INT128, MIN)                                                                            \
    X(MAX, INT128, MAX)                                                                            \
    X(LAND, INT128, LAND)                                                                          \
    X(LOR, INT128, LOR)                                                                            \
    X(LXOR, INT128, LXOR)                                                                          \
    X(BAND, INT128, BAND)                                                                          \
    X(BOR, INT128, BOR)                                                                            \
    X(BXOR, INT128, BXOR)

SCALARS(DEFINE_SCALAR)

reduce_kernel *scalar_kernel(enum reduce_op op, enum format format)
{
    static reduce_kernel *const kernels[FORMAT_COUNT][REDUCE_KERNEL_COUNT] = {SCALARS(LIST_SCALAR)};
    return kernels[format][op];
}

/* A complex sum is a real one of twice the length. */
#define DEFINE_COMPLEX(format)                                                                     \
    static void complex_sum_##format(void *out, const void *left, const void *right,               \
                                     int64_t count)                                                \
    {                                                                                              \
        struct element real = {.family = FAMILY_REAL, FORMAT_##format};                            \
        reduce_kernel_for(REDUCE_SUM, real)(out, left, right, 2 * count);                          \
    }                                                                                              \
    KERNEL(complex_prod_##format, 2 * BYTES(format))                                               \
    {                                                                                              \
        format##_value left_real = load_##format(left);                                            \
        format##_value left_imaginary = load_##format(left + BYTES(format));                       \
        format##_value right_real = load_##format(right);                                          \
        format##_value right_imaginary = load_##format(right + BYTES(format));                     \
        store_##format(out, left_real *right_real - left_imaginary * right_imaginary);             \
        store_##format(out + BYTES(format),                                                        \
                       left_real * right_imaginary + left_imaginary * right_real);                 \
    }
#define LIST_COMPLEX(format) [FORMAT_##format] = {complex_sum_##format, complex_prod_##format},
#define COMPLEXES(X) X(HALF) X(FLOAT) X(DOUBLE) X(LONG_DOUBLE) X(QUAD)

COMPLEXES(DEFINE_COMPLEX)

reduce_kernel *complex_kernel(enum reduce_op op, enum format format)
{
    static reduce_kernel *const kernels[FORMAT_COUNT][2] = {COMPLEXES(LIST_COMPLEX)};
    return kernels[format][op == REDUCE_PROD];
}

/* The better value wins, and of equal ones the lower index. */
#define DEFINE_LOCATION(op, value, index)                                                          \
    KERNEL(op##LOC_##value##_##index, BYTES(value) + BYTES(index))                                 \
    {                                                                                              \
        value##_value a = load_##value(left);                                                      \
        value##_value b = load_##value(right);                                                     \
        bool is_lower = load_##index(right + BYTES(value)) < load_##index(left + BYTES(value));    \
        bool right_wins = op##_WINS(b, a) || (is_lower && !op##_WINS(a, b));                       \
        memmove(out, right_wins ? right : left, BYTES(value) + BYTES(index));                      \
    }
#define DEFINE_PAIR(value, index)                                                                  \
    DEFINE_LOCATION(MIN, value, index) DEFINE_LOCATION(MAX, value, index)
#define MATCH_PAIR(value, index)                                                                   \
    case FORMAT_##value *FORMAT_COUNT + FORMAT_##index:                                            \
        return op == REDUCE_MINLOC ? MINLOC_##value##_##index : MAXLOC_##value##_##index;

/* clang-format off */
#define PAIRS(X) \
    X(INT16, INT32) X(INT32, INT32) X(INT64, INT32) X(FLOAT, INT32) X(DOUBLE, INT32) \
    X(LONG_DOUBLE, INT32) X(FLOAT, FLOAT) X(DOUBLE, DOUBLE)
/* clang-format on */

PAIRS(DEFINE_PAIR)

reduce_kernel *pair_kernel(enum reduce_op op, enum format value, enum format index)
{
    switch (value * FORMAT_COUNT + index) {
        PAIRS(MATCH_PAIR)
    default:
        return NULL;
    }
}
