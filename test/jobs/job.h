/* What the job tests share. A failed expectation ends the job. */
#pragma once

#include <inttypes.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Whether mistakes pass that only Open MPI accepts. */
#ifdef RINGMPI_OPENMPI_ABI
#define IS_OPENMPI_ABI true
#else
#define IS_OPENMPI_ABI false
#endif

static int world_rank __attribute__((unused)), world_size __attribute__((unused));

static inline void expect_equal(int64_t actual, int64_t expected, const char *text,
                                const char *file, int line)
{
    if (actual == expected)
        return;
    fprintf(stderr, "%s:%d: rank %d: %s is %" PRId64 ", not %" PRId64 "\n", file, line, world_rank,
            text, actual, expected);
    fflush(NULL);
    _Exit(EXIT_FAILURE);
}

#define EXPECT(condition) expect_equal(!!(condition), true, #condition, __FILE__, __LINE__)
#define EXPECT_EQUAL(actual, expected)                                                             \
    expect_equal((int64_t)(actual), (int64_t)(expected), #actual, __FILE__, __LINE__)

static inline int error_class_of(int code)
{
    int error_class = -1;
    MPI_Error_class(code, &error_class);
    return error_class;
}

#define EXPECT_CLASS(call, expected)                                                               \
    expect_equal(error_class_of(call), expected, "the error class of " #call, __FILE__, __LINE__)

/* Returns the thread level provided. */
static inline int job_start_at(int thread_level)
{
    int provided;
    MPI_Init_thread(NULL, NULL, thread_level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    return provided;
}

static inline void job_start(void)
{
    job_start_at(MPI_THREAD_SINGLE);
}

static inline int job_finish(void)
{
    EXPECT_EQUAL(MPI_Finalize(), MPI_SUCCESS);
    return EXIT_SUCCESS;
}

/* Zeroed memory, never NULL. */
static inline void *job_allocate(size_t bytes)
{
    void *memory = calloc(bytes ? bytes : 1, 1);
    if (!memory)
        abort();
    return memory;
}

/* SplitMix64, so that a seed means the same everywhere. */
static inline uint64_t next_random(uint64_t *state)
{
    uint64_t value = *state += 0x9e3779b97f4a7c15U;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

static inline int random_below(uint64_t *state, int limit)
{
    return (int)(next_random(state) % (uint64_t)limit);
}

static inline unsigned char pattern_byte(size_t index, int seed)
{
    return (unsigned char)(((uint32_t)index + 1 + 7919U * (uint32_t)seed) * 2654435761U >> 24);
}

static inline void fill_pattern(void *data, size_t bytes, int seed)
{
    for (size_t i = 0; i < bytes; i++)
        ((unsigned char *)data)[i] = pattern_byte(i, seed);
}

static inline bool has_pattern(const void *data, size_t bytes, int seed)
{
    for (size_t i = 0; i < bytes; i++)
        if (((const unsigned char *)data)[i] != pattern_byte(i, seed))
            return false;
    return true;
}
