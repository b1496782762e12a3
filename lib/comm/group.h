/* A group is an ordered list of processes, and never changes. */
#pragma once

#include "lib/api/impl.h"

struct peer;

struct group {
    struct object object;
    int size;
    int rank; /* of this process, or MPI_UNDEFINED */
    struct peer *members[];
};

/* Copies `members`, and holds a reference to each. */
struct group *group_create(struct peer *const *members, int size);
