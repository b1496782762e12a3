/* What an application does between its calls. */
#pragma once

#include "benchmark.h"

/* Scalar arithmetic that touches no memory, and takes time in proportion to `rounds`. */
void compute(int64_t rounds);

/* These touch one byte of each cache line, and leave the data as it is. */
void rewrite_lines(char *data, size_t bytes);
void read_lines(const char *data, size_t bytes);
