/* What the three kinds of topology share. Ranks are never reordered. */
#pragma once

#include "lib/comm/topology.h"
#include "lib/object/checks.h"

/* Fails with MPI_ERR_ARG. */
int check_not_negative(int value, const char *name);

/* Collective over `parent`. A communicator of its first `size` ranks, which takes over
 * `topology`. The other ranks get NULL, and pass it. */
struct comm *comm_with_topology(struct comm *parent, int size, struct topology *topology);

/* Never NULL. */
int *ints_allocate(int64_t count);
int *ints_copy(const int *values, int64_t count);

/* Copies as many as fit. */
void ints_copy_out(int *target, int capacity, const int *values, int count);
