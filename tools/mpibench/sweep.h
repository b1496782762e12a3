/* Runs the chosen benchmarks over all rank counts and sizes. */
#pragma once

#include "options.h"
#include "results.h"

/* Collective. Rank 0 gets the results, and shows and saves them as they come. */
void sweep(const struct options *options, struct results *results);
