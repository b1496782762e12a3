/* Picks RingMPI's algorithms through communicator hints, which any other MPI ignores. */
#pragma once

#include "options.h"
#include "results.h"

/* NULL if there is none. */
char *info_value(MPI_Info info, const char *key);

/* The name that RingMPI picks a collective benchmark's algorithm under. */
const char *race_collective(const struct benchmark *benchmark);

/* Collective. The algorithms that can run the benchmark; none if the MPI does not say. */
struct words race_entrants(MPI_Comm comm, const struct benchmark *benchmark);

/* Collective. */
void race_force(MPI_Comm comm, const struct benchmark *benchmark, const char *algorithm);
