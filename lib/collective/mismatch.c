#include "lib/collective/mismatch.h"

#include <inttypes.h>

int mismatch_report(const struct mismatch *mismatch)
{
    if (mismatch->sent == mismatch->expected)
        return fail(mismatch->error_class,
                    "rank %d is in another collective, or names another root\n"
                    "  All ranks must make the same collective calls in the same order.",
                    mismatch->rank);
    return fail(mismatch->error_class,
                "%s\n"
                "  rank %d sent %" PRId64 " bytes, and this rank expects %" PRId64 ".\n"
                "  Give counts and datatypes that describe the same data on all ranks.",
                mismatch->sent > mismatch->expected ? "message truncated" : "message too short",
                mismatch->rank, mismatch->sent, mismatch->expected);
}
