/* A benchmark's buffers. Warm ones serve every step. With --cold each step has its own, which
 * are put out of every cache before the trial. */
#pragma once

#include "options.h"

bool buffers_can_be_cold(const struct benchmark *benchmark);

/* Call once the sizes are set. Returns false if the buffers would be too large. */
bool buffers_plan(struct bench *bench);

void buffers_allocate(struct bench *bench);
void buffers_free(struct bench *bench);

/* Gives new data to the buffers of a trial. */
void buffers_fill(struct bench *bench, int64_t steps);

/* Takes memory out of the caches of all cores. */
void evict(const char *data, size_t bytes);
