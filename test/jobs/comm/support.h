/* What the tests of communicators share. */
#pragma once

#include "test/jobs/job.h"

#include <unistd.h>

static inline int rank_in(MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

static inline int size_of(MPI_Comm comm)
{
    int size;
    MPI_Comm_size(comm, &size);
    return size;
}

/* The number of processes that a message can go to. */
static inline int peer_count_of(MPI_Comm comm)
{
    int is_inter;
    int count = size_of(comm);
    MPI_Comm_test_inter(comm, &is_inter);
    if (is_inter)
        MPI_Comm_remote_size(comm, &count);
    return count;
}

/* Sends `value` to every peer, and returns what each of them sent. The caller frees that. */
static inline int *greet_all(MPI_Comm comm, int value)
{
    int count = peer_count_of(comm);
    int *values = job_allocate((size_t)count * sizeof *values);
    MPI_Request *sends = job_allocate((size_t)count * sizeof *sends);
    for (int peer = 0; peer < count; peer++)
        MPI_Isend(&value, 1, MPI_INT, peer, 77, comm, &sends[peer]);
    for (int peer = 0; peer < count; peer++)
        MPI_Recv(&values[peer], 1, MPI_INT, peer, 77, comm, MPI_STATUS_IGNORE);
    MPI_Waitall(count, sends, MPI_STATUSES_IGNORE);
    free(sends);
    return values;
}

/* The peers must pass `first`, `first + step` and so on as their `label`. */
static inline void expect_labels(MPI_Comm comm, int label, int first, int step, int count)
{
    EXPECT_EQUAL(peer_count_of(comm), count);
    int *labels = greet_all(comm, label);
    for (int peer = 0; peer < count; peer++)
        EXPECT_EQUAL(labels[peer], first + peer * step);
    free(labels);
}

static inline void expect_peers(MPI_Comm comm, int first_world_rank, int step, int count)
{
    expect_labels(comm, world_rank, first_world_rank, step, count);
}

static inline void expect_info(MPI_Info info, const char *key, const char *expected)
{
    char value[MPI_MAX_INFO_VAL + 1];
    int capacity = sizeof value;
    int found;
    MPI_Info_get_string(info, key, &capacity, value, &found);
    EXPECT_EQUAL(found, expected != NULL);
    EXPECT(!expected || strcmp(value, expected) == 0);
}

static inline MPI_Info info_with(const char *key, const char *value)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

/* Sanitizers keep freed memory for a while. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define MEMORY_IS_MEASURABLE false
#else
#define MEMORY_IS_MEASURABLE true
#endif

static inline long resident_kib(void)
{
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(file && fscanf(file, "%*d %ld", &pages) == 1);
    if (file)
        fclose(file);
    return pages * (sysconf(_SC_PAGESIZE) / 1024);
}
