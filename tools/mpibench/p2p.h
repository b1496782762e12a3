/* The part of the point-to-point benchmarks that the datatype ones use too. */
#pragma once

#include "benchmark.h"

/* Takes the leader's `send` there and back `steps` times, into both ranks' `receive`. */
void ping_pong(struct bench *bench, int64_t steps, int count, MPI_Datatype type);
