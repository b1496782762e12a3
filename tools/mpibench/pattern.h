/* Test data that tells who sent it, in which block and in which trial. */
#pragma once

#include "benchmark.h"

/* What fills a receive buffer before a trial. */
enum { CLEARED_BYTE = 0xEE };

struct pattern {
    uint64_t key;
};

struct pattern pattern_of(const struct bench *bench, int sender, int block);
void pattern_fill(struct pattern pattern, char *data, size_t bytes);
bool pattern_is_in(struct pattern pattern, const char *data, size_t bytes);

/* MPI_Accumulate works on multiples of one vector of small whole numbers, so its sums are exact. */
void multiples_fill(const struct bench *bench, double factor, void *data, size_t bytes);
bool multiples_are_in(const struct bench *bench, double factor, const void *data, size_t bytes);
