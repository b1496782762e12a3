/* What the library exports for the Fortran bindings, which are a library of their own.
 * Handles are C's, cast to an intptr_t, and 0 is none. */
#pragma once

#include "lib/object/export.h"
#include "shm/base/base.h"

/* A Fortran binding gives its own return address just before it calls the C one. */
EXPORT void ringmpi_fortran_calls(const void *caller);

/* What the lengths of some array arguments depend on. All zero for a bad handle. */
struct comm_shape {
    int rank, peer_count, indegree, outdegree;
};

EXPORT struct comm_shape ringmpi_comm_shape(intptr_t comm);

enum { MAX_SECTION_RANK = 15 };

/* A Fortran array section. Strides are in bytes, and the first dimension varies fastest. */
struct section {
    char *base;
    int64_t element_bytes;
    int rank;
    int64_t extents[MAX_SECTION_RANK], strides[MAX_SECTION_RANK];
};

enum section_use {
    SECTION_READ,
    SECTION_READ_LATER, /* once, though perhaps after the call */
    SECTION_WRITTEN,
    SECTION_WRITTEN_LATER, /* by a request, while the program may use the rest of the section */
    SECTION_KEPT,          /* used at times that no request tells, so no copy can stand in */
};

/* The contiguous copies that stand in for the sections of one call. */
struct staging {
    const char *procedure;
    const void *caller;
    struct staged_copy *copies;
    int error;
    char *refusal; /* the text for `error` */
};

/* Returns a copy of `section`, or sets staging->error. If `count` elements of `datatype` are all
 * that the call touches, they must fit, and only they are copied back. */
EXPORT void *ringmpi_stage(struct staging *staging, const struct section *section,
                           enum section_use use, int64_t count, intptr_t datatype);

/* For a contiguous array that a request will read, but that may be gone once the call returns.
 * Returns a copy of what `count` elements of `datatype` cover, or sets staging->error. */
EXPORT void *ringmpi_preserve(struct staging *staging, const struct section *array, int64_t count,
                              intptr_t datatype);

/* Stands in for the call, and raises staging->error on `subject`. */
EXPORT int ringmpi_staging_refuse(struct staging *staging, intptr_t subject);

/* Copies back and frees the copies once MPI is done with them. `operation` is the call's request,
 * or else its window, or else 0. */
EXPORT void ringmpi_staging_end(struct staging *staging, intptr_t operation);
