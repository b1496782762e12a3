/* One loop over cache lines, compiled once for each vector width, and x86's string move. */
#include "shm/copy.h"

#include "shm/memcheck.h"

#include <stdatomic.h>

/* Stores are aligned after the first line, and the last line may overlap the one before. */
#define DEFINE_COPY(name, width, attributes)                                                       \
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
            return;                                                                                \
        }                                                                                          \
        size_t last = bytes - CACHE_LINE;                                                          \
        name##_line(to, from);                                                                     \
        for (size_t at = CACHE_LINE - (uintptr_t)to % CACHE_LINE; at < last; at += CACHE_LINE)     \
            name##_line((char *)to + at, (const char *)from + at);                                 \
        name##_line((char *)to + last, (const char *)from + last);                                 \
    }

DEFINE_COPY(copy_baseline, 16, )
#if defined(__x86_64__)
DEFINE_COPY(copy_avx2, 32, __attribute__((target("avx2"))))
DEFINE_COPY(copy_avx512, 64, __attribute__((target("avx512f,avx512bw"))))

enum { SHORTEST_STRING = 2 * KIB, ALIASING_PERIOD = 4 * KIB };

/* A string move overwrites whole lines without first fetching them from the core that last read
 * them, which vector stores must do. On some AMD cores it crawls if the target lies just past the
 * source within a page. */
static inline bool try_string_move(void *to, const void *from, size_t bytes)
{
    size_t lead = ((uintptr_t)to - (uintptr_t)from) % ALIASING_PERIOD;
    if (bytes < SHORTEST_STRING || (lead > 0 && lead < CACHE_LINE / 2))
        return false;
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
    return true;
}

static void copy_string_or_avx2(void *restrict to, const void *restrict from, size_t bytes)
{
    if (!try_string_move(to, from, bytes))
        copy_avx2(to, from, bytes);
}

static void copy_string_or_avx512(void *restrict to, const void *restrict from, size_t bytes)
{
    if (!try_string_move(to, from, bytes))
        copy_avx512(to, from, bytes);
}
#endif

copy_kernel *copy_kernel_for(enum simd_level level)
{
#if defined(__x86_64__)
    if (level == SIMD_AVX512)
        return cpu_has_fast_strings() ? copy_string_or_avx512 : copy_avx512;
    if (level == SIMD_AVX2)
        return cpu_has_fast_strings() ? copy_string_or_avx2 : copy_avx2;
#endif
    (void)level;
    return copy_baseline;
}

size_t copy_inline_limit = COPY_INLINE_BYTES;
static _Atomic(copy_kernel *) chosen;

/* The sanitizers see into the C library's copies, and not into ours. */
static void copy_watched(void *restrict to, const void *restrict from, size_t bytes)
{
    memcpy(to, from, bytes);
    memcheck_mark_set(to, bytes);
}

__attribute__((constructor)) static void show_copies_to_checkers(void)
{
    if (memory_is_watched()) {
        copy_inline_limit = 0;
        chosen = copy_watched;
    }
}

void copy_long(void *restrict to, const void *restrict from, size_t bytes)
{
    copy_kernel *kernel = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (unlikely(!kernel)) {
        kernel = copy_kernel_for(cpu_simd_level());
        atomic_store_explicit(&chosen, kernel, memory_order_relaxed);
    }
    kernel(to, from, bytes);
}
