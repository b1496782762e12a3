/* The hidden part of MPI_Status: a 63-bit byte count and the cancelled flag, in two ints.
 * The packing is MPICH's, so that its inline readers agree. */
#pragma once

#include "lib/api/object.h"

static inline MPI_Status *status_or_null(MPI_Status *status)
{
    return status == MPI_STATUS_IGNORE ? NULL : status;
}

static inline int64_t status_bytes(const MPI_Status *status)
{
    uint64_t high = (uint32_t)status->MPI_internal[1] >> 1;
    return (int64_t)(high << 32 | (uint32_t)status->MPI_internal[0]);
}

static inline bool status_is_cancelled(const MPI_Status *status)
{
    return status->MPI_internal[1] & 1;
}

static inline void status_store(MPI_Status *status, int64_t bytes, bool cancelled)
{
    status->MPI_internal[0] = (int)(uint32_t)bytes;
    status->MPI_internal[1] = (int)((uint32_t)(bytes >> 32) << 1 | cancelled);
}

/* `status` may be NULL. MPI_ERROR is left alone, as the standard asks. */
static inline void status_fill(MPI_Status *status, int source, int tag, int64_t bytes)
{
    if (!status)
        return;
    status->MPI_SOURCE = source;
    status->MPI_TAG = tag;
    status_store(status, bytes, false);
}

static inline void status_fill_empty(MPI_Status *status)
{
    status_fill(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
}
