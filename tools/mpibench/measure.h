/* Times one benchmark at one size. */
#pragma once

#include "options.h"
#include "results.h"

/* Returns false if the buffers would be too large. */
bool bench_plan(struct bench *bench);

/* These are collective. */
void bench_open(struct bench *bench);
void bench_close(struct bench *bench);

/* Collective. Fills in the numbers of `result`, and ends the job if any data is wrong. */
void bench_measure(struct bench *bench, struct result *result);
