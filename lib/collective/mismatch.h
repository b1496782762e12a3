/* What a rank notices when the ranks of a collective disagree. The operation still runs to its
 * end, so that the others do not hang, and the first disagreement is reported then. */
#pragma once

#include "lib/object/impl.h"

/* All zeros is none. */
struct mismatch {
    int error_class;
    int rank;
    int64_t sent, expected; /* in bytes; equal if the rank is in another call altogether */
};

static inline void mismatch_note(struct mismatch *mismatch, int rank, int64_t sent,
                                 int64_t expected)
{
    if (!mismatch->error_class)
        *mismatch = (struct mismatch){sent > expected ? MPI_ERR_TRUNCATE : MPI_ERR_OTHER, rank,
                                      sent, expected};
}

/* Returns the error class, which must be set. */
int mismatch_report(const struct mismatch *mismatch);
