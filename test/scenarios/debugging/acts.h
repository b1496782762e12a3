/* A program here is a list of acts. Its arguments name the ones to run between MPI_Init and
 * MPI_Finalize. An act whose name starts with "threads" gets MPI_THREAD_MULTIPLE. */
#pragma once

#include "../../jobs/job.h"

#define WORLD MPI_COMM_WORLD
#define ACT(name)                                                                                  \
    {                                                                                              \
#name, name                                                                                \
    }

struct act {
    const char *name;
    void (*run)(void);
};

static inline int next_rank(void)
{
    return (world_rank + 1) % world_size;
}

static inline void send_int(int dest, int tag)
{
    MPI_Send(&world_rank, 1, MPI_INT, dest, tag, WORLD);
}

static inline int receive_int(int source, int tag)
{
    int value;
    MPI_Recv(&value, 1, MPI_INT, source, tag, WORLD, MPI_STATUS_IGNORE);
    return value;
}

static inline MPI_Win window_of_ints(void)
{
    int *memory;
    MPI_Win win;
    MPI_Win_allocate(8 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &memory, &win);
    return win;
}

static inline int run_acts(const struct act *acts, int count, char **names)
{
    bool is_threaded = strncmp(names[0], "threads", strlen("threads")) == 0;
    job_start_at(is_threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
    for (; *names; names++) {
        int index = 0;
        while (index < count && strcmp(acts[index].name, *names) != 0)
            index++;
        EXPECT(index < count);
        acts[index].run();
    }
    return job_finish();
}
