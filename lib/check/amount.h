/* A type signature, in a form that another process can compare and put into words. */
#pragma once

#include "dtype/dtype.h"
#include "shm/segment.h"

struct amount {
    int64_t bytes;
    uint64_t signature;   /* 0 matches any, as MPI_PACKED does */
    shm_offset type_name; /* of the one basic type in it, or 0 */
    int64_t type_bytes;
};

/* The first `bytes` bytes of an endless array of `type`. */
struct amount amount_of(const struct dtype *type, int64_t bytes);

static inline bool amounts_match(struct amount a, struct amount b)
{
    return a.bytes == b.bytes && (a.signature == b.signature || !a.signature || !b.signature);
}

struct amount_words {
    char text[80];
};

/* "100 MPI_DOUBLE". `segment` is that of the process that made the amount. */
struct amount_words amount_words(struct amount amount, struct segment *segment);
