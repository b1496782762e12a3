#include "lib/collective/roles.h"

#include "lib/object/checks.h"

bool notice_is_usable(const struct notice *notice, int rank, enum coll_kind kind, int root,
                      int64_t expected_bytes, struct mismatch *mismatch)
{
    if (notice->signature != signature_of(kind, root)) {
        mismatch_note(mismatch, rank, 0, 0);
        return false;
    }
    bool may_be_short = kind == COLL_BCAST ? tolerates_openmpi_habits() : !coll_is_reduction(kind);
    if (notice->bytes == expected_bytes || (notice->bytes < expected_bytes && may_be_short))
        return true;
    mismatch_note(mismatch, rank, notice->bytes, expected_bytes);
    return !coll_is_reduction(kind);
}
