/* Reads result files. */
#pragma once

#include "options.h"
#include "results.h"

/* Keeps the results that the options' names, sizes and rank counts select. */
void input_read_all(const struct options *options, struct results *results);
