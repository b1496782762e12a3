/* One loop over cache lines, compiled once for each vector width, and x86's other two kinds of
 * store. */
#include "shm/copy.h"

#include "shm/memcheck.h"
#include "shm/settings/settings.h"

#include <stdatomic.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

/* Stores are aligned after the first line, and the last line may overlap the one before. */
#define DEFINE_COPY(name, width, attributes, leave)                                                \
    typedef char name##_vector __attribute__((vector_size(width), aligned(1), may_alias));         \
    attributes static inline void name##_line(char *to, const char *from)                          \
    {                                                                                              \
        _Pragma("GCC unroll 4") for (int i = 0; i < CACHE_LINE / (width); i++)                     \
        {                                                                                          \
            ((name##_vector *)to)[i] = ((const name##_vector *)from)[i];                           \
        }                                                                                          \
        /* Keeps the compiler from turning the caller's loop back into memcpy(). */                \
        atomic_signal_fence(memory_order_seq_cst);                                                 \
    }                                                                                              \
    attributes static void name(void *restrict to, const void *restrict from, size_t bytes)        \
    {                                                                                              \
        if (bytes <= CACHE_LINE) {                                                                 \
            copy_both_ends(to, from, bytes, COPY_INLINE_BYTES);                                    \
            leave;                                                                                 \
            return;                                                                                \
        }                                                                                          \
        size_t at = CACHE_LINE - (uintptr_t)to % CACHE_LINE, last = bytes - CACHE_LINE;            \
        name##_line(to, from);                                                                     \
        if (bytes >= SHORTEST_FETCHED_AHEAD) {                                                     \
            for (size_t ahead = at; ahead < at + FETCHED_AHEAD; ahead += CACHE_LINE)               \
                fetch_line((char *)to + ahead, (const char *)from + ahead);                        \
            for (; at + FETCHED_AHEAD < bytes; at += CACHE_LINE) {                                 \
                fetch_line((char *)to + at + FETCHED_AHEAD,                                        \
                           (const char *)from + at + FETCHED_AHEAD);                               \
                name##_line((char *)to + at, (const char *)from + at);                             \
            }                                                                                      \
        }                                                                                          \
        for (; at < last; at += CACHE_LINE)                                                        \
            name##_line((char *)to + at, (const char *)from + at);                                 \
        name##_line((char *)to + last, (const char *)from + last);                                 \
        leave;                                                                                     \
    }

DEFINE_COPY(copy_baseline, 16, , )
#if defined(__x86_64__)
/* Wider loads would all straddle lines where the two buffers are not aligned alike. */
DEFINE_COPY(copy_avx2, 32, __attribute__((target("avx2"))), LEAVE_AVX())

enum { ALIASING_PERIOD = 4 * KIB };

/* On some AMD cores a string move crawls if the target lies just past the source within a page. */
static void copy_as_string(void *restrict to, const void *restrict from, size_t bytes)
{
    size_t lead = ((uintptr_t)to - (uintptr_t)from) % ALIASING_PERIOD;
    if (lead > 0 && lead < CACHE_LINE / 2)
        copy_avx2(to, from, bytes);
    else
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
}

/* Only whole lines bypass the cache: one ordinary store would fetch its line first. */
__attribute__((target("avx2"))) static void copy_streaming(void *restrict to,
                                                           const void *restrict from, size_t bytes)
{
    size_t at = (size_t)min64((int64_t)(-(uintptr_t)to % CACHE_LINE), (int64_t)bytes);
    copy_bytes(to, from, at);
    for (; bytes - at >= CACHE_LINE; at += CACHE_LINE) {
        const __m256i_u *source = (const void *)((const char *)from + at);
        __m256i *target = (void *)((char *)to + at);
        _mm256_stream_si256(target, _mm256_loadu_si256(source));
        _mm256_stream_si256(target + 1, _mm256_loadu_si256(source + 1));
    }
    copy_bytes((char *)to + at, (const char *)from + at, bytes - at);
    /* A release store does not order streaming stores before it. */
    _mm_sfence();
    LEAVE_AVX();
}
#endif

copy_kernel *copy_kernel_for(enum simd_level level, enum store_kind kind)
{
#if defined(__x86_64__)
    if (level >= SIMD_AVX2 && kind == STORE_STRING && cpu_has_fast_strings())
        return copy_as_string;
    if (level >= SIMD_AVX2 && kind == STORE_STREAMING)
        return copy_streaming;
    if (level >= SIMD_AVX2)
        return copy_avx2;
#endif
    (void)level;
    (void)kind;
    return copy_baseline;
}

size_t copy_inline_limit = COPY_INLINE_BYTES;
/* Relaxed, because every thread would choose the same, and code needs no publishing. */
HOT_DATA static _Atomic(copy_kernel *) chosen;

/* The sanitizers see into the C library's copies, and not into ours. */
static void copy_watched(void *restrict to, const void *restrict from, size_t bytes)
{
    memcpy(to, from, bytes);
    memcheck_mark_set(to, bytes);
}

void copy_show_to_checkers(void)
{
    if (memory_is_watched())
        copy_inline_limit = 0;
}

enum simd_level cpu_simd_level(void)
{
    return (enum simd_level)min64(cpu_widest_simd(), setting_number(SETTING_SIMD));
}

copy_kernel *copy_kernel_here(enum store_kind kind)
{
    return copy_inline_limit == 0 ? copy_watched : copy_kernel_for(cpu_simd_level(), kind);
}

void copy_long(void *restrict to, const void *restrict from, size_t bytes)
{
    copy_kernel *kernel = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (unlikely(!kernel)) {
        kernel = copy_kernel_here(STORE_VECTOR);
        atomic_store_explicit(&chosen, kernel, memory_order_relaxed);
    }
    kernel(to, from, bytes);
}
