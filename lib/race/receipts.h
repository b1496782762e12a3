/* An origin keeps a receipt for each piece of its unfinished accesses, by which it completes them
 * in the target's history. */
#pragma once

#include "lib/race/records.h"

/* In the order of their serials. */
struct receipts {
    struct receipt *items;
    size_t count, capacity;
    size_t write_count; /* so many at the start are known not to read */
};

struct serials {
    uint64_t first, last;
};

/* Hold the history's lock for this one alone. */
void receipts_add(struct history *history, struct receipts *receipts, struct receipt receipt);

enum finish {
    FINISH_ALL,
    FINISH_READS,    /* completion at the origin: the others stay among the receipts */
    FINISH_EXPOSURE, /* reads now, and the others when `exposure` ends */
    FINISH_AS_UNDONE,
};

/* These complete accesses of this rank's. */
void receipts_finish(struct history *history, struct receipts *receipts, enum finish finish,
                     uint64_t exposure);
void receipts_finish_some(struct history *history, const struct receipts *receipts,
                          struct serials serials, enum finish finish);

/* From MPI_Win_post to MPI_Win_wait, in this rank's own history. */
uint64_t exposure_begin(struct history *history);
void exposure_end(struct history *history, uint64_t exposure);
