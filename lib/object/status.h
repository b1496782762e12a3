/* The hidden part of MPI_Status: a byte count and the cancelled flag. */
#pragma once

#include "lib/object/object.h"

static inline MPI_Status *status_or_null(MPI_Status *status)
{
    return status == MPI_STATUS_IGNORE ? NULL : status;
}

#ifdef RINGMPI_OPENMPI_ABI

static inline int64_t status_bytes(const MPI_Status *status)
{
    return (int64_t)status->MPI_internal_bytes;
}

static inline bool status_is_cancelled(const MPI_Status *status)
{
    return status->MPI_internal_cancelled;
}

static inline void status_store(MPI_Status *status, int64_t bytes, bool cancelled)
{
    status->MPI_internal_bytes = (size_t)bytes;
    status->MPI_internal_cancelled = cancelled;
}

#else

/* The packing into two ints is MPICH's, so that its inline readers agree. */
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

#endif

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
