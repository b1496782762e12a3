/* Puts the ranks' activities together: who waits in which call, for whom. */
#pragma once

#include "tools/diagnose/world.h"

#include <stdio.h>

/* The ranks that `rank` waits for. */
struct rank_set picture_awaited(const struct world *world, int rank);

/* "ranks 1, 3-5" */
void picture_print_ranks(FILE *out, const struct rank_set *set, int size);

/* "MPI_Recv(count=1, ...) at halo.c:41" */
void picture_print_call(FILE *out, const struct world *world, const struct activity_call *call);

/* Any cycle of waits, then each rank, with its stack if that says more than its place. */
void picture_print(FILE *out, const struct world *world);

/* What to change, where the `stuck` ranks are deadlocked, or with NULL all. Prints nothing if no
 * cause is recognised. */
void advice_print(FILE *out, const struct world *world, const struct rank_set *stuck);
