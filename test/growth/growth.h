/* Each case fills one table that a program can grow, uses every entry, and empties it again. */
#pragma once

#include "test/jobs/job.h"

enum { MOST_ENTRIES = 100000 };

struct growth_case {
    const char *name;
    void (*run)(int count);
};

#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }

/* A case whose name starts with "pair_" runs on two ranks, and any other on one. */
static inline int own_rank(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* Each ends with an empty case. */
extern const struct growth_case object_cases[], message_cases[], window_cases[];

/* Visits each of `count` entries once as `i` does, from both ends inwards: the worst order for a
 * list, whichever way it runs, is to be asked for its far end half of the time. */
static inline int from_both_ends(int i, int count)
{
    return i % 2 ? count - 1 - i / 2 : i / 2;
}
