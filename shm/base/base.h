/* Small helpers that every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define COLD __attribute__((cold))
/* What every wait touches lies together, since ranks that share a CPU lose its TLB at each turn. */
#define HOT __attribute__((hot))
#define HOT_DATA __attribute__((section(".data")))
#define HIDDEN __attribute__((visibility("hidden")))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Repeats a system call for as long as a signal interrupts it. */
#define UNINTERRUPTED(call)                                                                        \
    __extension__({                                                                                \
        int64_t outcome_;                                                                          \
        while ((outcome_ = (call)) < 0 && errno == EINTR)                                          \
            continue;                                                                              \
        outcome_;                                                                                  \
    })

/* What must hold whatever the user does. Only a build with -DRINGMPI_DEBUG evaluates it. */
#ifdef RINGMPI_DEBUG
#define INVARIANT(condition)                                                                       \
    ((condition) ? (void)0 : die("%s:%d: broken invariant: %s", __FILE__, __LINE__, #condition))
#else
#define INVARIANT(condition) ((void)sizeof(!(condition)))
#endif

/* An invariant that the compiler may rely on. */
#define ASSUME(condition) (INVARIANT(condition), (condition) ? (void)0 : __builtin_unreachable())

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    CACHE_LINE = 64,
    /* Prefetchers fetch lines in pairs, so data with different writers sits this far apart. */
    LINE_PAIR = 2 * CACHE_LINE,
    /* They stop at these boundaries. A reader whose piece ends at one does not pull in lines that
     * the writer is about to fill. */
    PREFETCH_PAGE = 4 * KIB,
};

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t round_up(int64_t value, int64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

/* The position of the highest set bit. `value` must not be zero. */
static inline int floor_log2(uint64_t value)
{
    return 63 - __builtin_clzll(value);
}

/* A bijection that spreads every input bit over the result (the SplitMix64 finalizer). */
static inline uint64_t mix64(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

static inline int64_t nanoseconds_of_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Nanoseconds on the monotonic clock, which all processes share. */
static inline int64_t clock_nanoseconds(void)
{
    return nanoseconds_of_clock(CLOCK_MONOTONIC);
}

/* A signal may end it early. */
void sleep_microseconds(int64_t microseconds);

/* Prints "ringmpi: " and the message, then ends the process with status 1. */
_Noreturn void die(const char *format, ...) PRINTF_LIKE(1);

/* These end the process with a message when memory runs out. They are for bookkeeping:
 * where the user chose the size, call malloc() and return an error instead. */
void *allocate(size_t bytes) __attribute__((malloc, returns_nonnull));
void *allocate_zeroed(size_t count, size_t item_bytes) __attribute__((malloc, returns_nonnull));
void *reallocate(void *memory, size_t bytes) __attribute__((returns_nonnull));
char *copy_string(const char *text) __attribute__((malloc, returns_nonnull));
char *format_string(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Puts a ? for each character that would act on a terminal, and returns `text`. */
char *make_printable(char *text);

/* open_memstream() and its fclose(), which end the process in the same way. */
FILE *string_open(char **string, size_t *length);
void string_close(FILE *stream, char *const *string);

/* On x86-64 __builtin_prefetch() only shares a line, unless the whole build targets newer CPUs. */
static inline void prefetch_for_writing(const void *address)
{
#if defined(__x86_64__)
    __asm__ volatile("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, true);
#endif
}
