/* SIMD kernels for integers, floats and doubles.
 *
 * Each operation is one expression over the compiler's vector types. A kernel's tail evaluates
 * it on vectors of one lane, so that it cannot differ from the body. */
#include "dtype/kernels.h"
#include "shm/copy.h"

/* A comparison gives all ones in the lanes where it holds. */
#define MASK(a) __typeof__((a) < (a))
#define SELECT(mask, yes, no) (((mask) & (MASK(yes))(yes)) | (~(mask) & (MASK(no))(no)))
#define IS_NUMBER(a) ((a) == (a)) /* NOLINT(misc-redundant-expression) */

#define SUM(a, b) ((a) + (b))
#define PROD(a, b) ((a) * (b))
#define MIN(a, b) SELECT((b) < (a), b, a)
#define MAX(a, b) SELECT((b) > (a), b, a)
#define LAND(a, b) (((a) != 0) & ((b) != 0) & 1)
#define LOR(a, b) ((((a) | (b)) != 0) & 1)
#define LXOR(a, b) ((((a) != 0) ^ ((b) != 0)) & 1)
#define BAND(a, b) ((a) & (b))
#define BOR(a, b) ((a) | (b))
#define BXOR(a, b) ((a) ^ (b))

/* Of two NaNs the CPU keeps the first operand, and a compiler may swap them. So it never gets two.
 */
#define UNLESS_NAN(a, b) ((__typeof__(a))(IS_NUMBER(a) & (MASK(a))(b)))
#define REAL_SUM(a, b) ((a) + UNLESS_NAN(a, b))
#define REAL_PROD(a, b) ((a)*UNLESS_NAN(a, b))
#define REAL_MIN(a, b) SELECT(IS_NUMBER(a) & ~((a) <= (b)), b, a)
#define REAL_MAX(a, b) SELECT(IS_NUMBER(a) & ~((a) >= (b)), b, a)

static inline void fetch_operands(void *out, const void *left, const void *right, int64_t at)
{
    __builtin_prefetch((const char *)left + at);
    fetch_line((char *)out + at, (const char *)right + at);
}

/* Returns up to where a kernel should go on fetching ahead. */
static inline int64_t fetch_first_operands(void *out, const void *left, const void *right,
                                           int64_t bytes)
{
    if (bytes < SHORTEST_FETCHED_AHEAD)
        return 0;
    for (int64_t at = 0; at < FETCHED_AHEAD; at += CACHE_LINE)
        fetch_operands(out, left, right, at);
    return bytes - FETCHED_AHEAD;
}

/* Applies `formula` to the next `width` bytes. */
#define APPLY(type, width, formula)                                                                \
    do {                                                                                           \
        typedef type lanes __attribute__((vector_size(width)));                                    \
        typedef lanes in_memory __attribute__((aligned(1), may_alias));                            \
        lanes a = *(const in_memory *)((const char *)left + at);                                   \
        lanes b = *(const in_memory *)((const char *)right + at);                                  \
        *(in_memory *)((char *)out + at) = (lanes)formula(a, b);                                   \
        at += (width);                                                                             \
    } while (0)

#define DEFINE_KERNEL(level, op, format, type, formula)                                            \
    level##_TARGET static void level##_##op##_##format(void *out, const void *left,                \
                                                       const void *right, int64_t count)           \
    {                                                                                              \
        int64_t bytes = count * (int64_t)sizeof(type);                                             \
        int64_t at = 0;                                                                            \
        int64_t fetching_end = fetch_first_operands(out, left, right, bytes);                      \
        while (bytes - at >= (int64_t)2 * level##_WIDTH) {                                         \
            if (at < fetching_end)                                                                 \
                fetch_operands(out, left, right, at + FETCHED_AHEAD);                              \
            APPLY(type, level##_WIDTH, formula);                                                   \
            APPLY(type, level##_WIDTH, formula);                                                   \
        }                                                                                          \
        while (at < bytes)                                                                         \
            APPLY(type, sizeof(type), formula);                                                    \
        level##_LEAVE;                                                                             \
    }

#define LIST_KERNEL(level, op, format, type, formula)                                              \
    [FORMAT_##format][REDUCE_##op] = level##_##op##_##format,

#define INTEGER_KERNELS(X, level, bits)                                                            \
    X(level, SUM, UINT##bits, uint##bits##_t, SUM)                                                 \
    X(level, PROD, UINT##bits, uint##bits##_t, PROD)                                               \
    X(level, MIN, UINT##bits, uint##bits##_t, MIN)                                                 \
    X(level, MAX, UINT##bits, uint##bits##_t, MAX)                                                 \
    X(level, LAND, UINT##bits, uint##bits##_t, LAND)                                               \
    X(level, LOR, UINT##bits, uint##bits##_t, LOR)                                                 \
    X(level, LXOR, UINT##bits, uint##bits##_t, LXOR)                                               \
    X(level, BAND, UINT##bits, uint##bits##_t, BAND)                                               \
    X(level, BOR, UINT##bits, uint##bits##_t, BOR)                                                 \
    X(level, BXOR, UINT##bits, uint##bits##_t, BXOR)                                               \
    X(level, MIN, INT##bits, int##bits##_t, MIN)                                                   \
    X(level, MAX, INT##bits, int##bits##_t, MAX)

#define REAL_KERNELS(X, level, format, type)                                                       \
    X(level, SUM, format, type, REAL_SUM)                                                          \
    X(level, PROD, format, type, REAL_PROD)                                                        \
    X(level, MIN, format, type, REAL_MIN)                                                          \
    X(level, MAX, format, type, REAL_MAX)

#define KERNELS(X, level)                                                                          \
    INTEGER_KERNELS(X, level, 8)                                                                   \
    INTEGER_KERNELS(X, level, 16)                                                                  \
    INTEGER_KERNELS(X, level, 32)                                                                  \
    INTEGER_KERNELS(X, level, 64)                                                                  \
    REAL_KERNELS(X, level, FLOAT, float)                                                           \
    REAL_KERNELS(X, level, DOUBLE, double)

typedef reduce_kernel *const kernel_table[FORMAT_COUNT][REDUCE_KERNEL_COUNT];

#define BASELINE_WIDTH 16
#define BASELINE_TARGET
#define BASELINE_LEAVE
KERNELS(DEFINE_KERNEL, BASELINE)
static kernel_table baseline_kernels = {KERNELS(LIST_KERNEL, BASELINE)};

#if defined(__x86_64__)
#define AVX2_WIDTH 32
#define AVX2_TARGET __attribute__((target("avx2")))
#define AVX2_LEAVE LEAVE_AVX()
KERNELS(DEFINE_KERNEL, AVX2)
static kernel_table wide_kernels = {KERNELS(LIST_KERNEL, AVX2)};
#else
#define wide_kernels baseline_kernels
#endif

reduce_kernel *vector_kernel(enum simd_level level, enum reduce_op op, enum format format)
{
    kernel_table *tables[] = {&baseline_kernels, &wide_kernels};
    /* Only comparisons care about the sign. */
    if (FORMAT_INT8 <= format && format <= FORMAT_INT64 && op != REDUCE_MIN && op != REDUCE_MAX)
        format += FORMAT_UINT8 - FORMAT_INT8;
    return (*tables[level >= SIMD_AVX2])[format][op];
}
