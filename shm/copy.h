/* The copy that moves message data, with a SIMD kernel picked at run time. */
#pragma once

#include "shm/base/base.h"
#include "shm/os/cpus.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { COPY_INLINE_BYTES = 32 };

/* COPY_INLINE_BYTES, or 0 under a memory checker, which must see every copy. */
extern size_t copy_inline_limit HIDDEN;
void copy_show_to_checkers(void);

/* The widest level that the CPU has and RINGMPI_SIMD allows. */
enum simd_level cpu_simd_level(void);

/* Copies more than COPY_INLINE_BYTES. */
typedef void copy_kernel(void *restrict to, const void *restrict from, size_t bytes);

enum store_kind {
    STORE_VECTOR,    /* fetches each line before it overwrites it */
    STORE_STRING,    /* `rep movsb`, which on some CPUs does not */
    STORE_STREAMING, /* goes to memory, past all caches */
    STORE_KIND_COUNT
};

/* A kind that the level or the CPU lacks gives way to STORE_VECTOR, which copy_bytes() uses. */
copy_kernel *copy_kernel_for(enum simd_level level, enum store_kind kind);

/* The same, for this process's level and its memory checker, if any. */
copy_kernel *copy_kernel_here(enum store_kind kind);

void copy_long(void *restrict to, const void *restrict from, size_t bytes);

/* Ends a kernel that has used AVX. Until this, SSE code such as the program's runs several times as
 * slowly, and compilers add it by themselves only at -O2. */
#define LEAVE_AVX() __builtin_ia32_vzeroupper()

enum { FETCHED_AHEAD = KIB, SHORTEST_FETCHED_AHEAD = 4 * KIB };

/* The CPU's own prefetchers stop at every page, and stores ask for few lines at a time. */
static inline void fetch_line(char *to, const char *from)
{
    __builtin_prefetch(from);
    prefetch_for_writing(to);
}

/* Two moves of `width` bytes, which may overlap, cover up to twice that. */
static inline void copy_both_ends(char *to, const char *from, size_t bytes, size_t width)
{
    memcpy(to, from, width);
    memcpy(to + bytes - width, from + bytes - width, width);
}

/* As memcpy(), except that the pointers may be null when `bytes` is 0. */
static inline void copy_bytes(void *restrict to, const void *restrict from, size_t bytes)
{
    if (bytes > copy_inline_limit)
        copy_long(to, from, bytes);
    else if (bytes > 16)
        copy_both_ends(to, from, bytes, 16);
    else if (bytes >= 8)
        copy_both_ends(to, from, bytes, 8);
    else if (bytes >= 4)
        copy_both_ends(to, from, bytes, 4);
    else if (bytes >= 2)
        copy_both_ends(to, from, bytes, 2);
    else if (bytes == 1)
        memcpy(to, from, 1);
}
