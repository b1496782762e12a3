/* Picks RingMPI's algorithms through communicator hints, which any other MPI ignores. */
#pragma once

#include "options.h"

#define DEFAULT_ALGORITHM "default"

/* Collective. The algorithms that can run the benchmark; none if the MPI does not say. */
struct words race_entrants(MPI_Comm comm, const struct benchmark *benchmark);

/* Collective. */
void race_force(MPI_Comm comm, const struct benchmark *benchmark, const char *algorithm);
