/* Counts of signals that have come, less those that were expected. */
#pragma once

#include "shm/base/base.h"

void tally_add(uint64_t key, int64_t change);

/* Waits until as many have come as were expected. */
void tally_await(uint64_t key);

/* Adds one to another rank's tally, a latency from now. */
void tally_signal(uint64_t key, int rank);

void tallies_listen(void);
