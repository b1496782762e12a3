/* mpi_f08 passes a buffer as a descriptor, which tells where its elements lie. */
#pragma once

#include "lib/api/fortran_support.h"

#include <mpi.h>

/* For an ordinary procedure, since gfortran 8. */
struct gfortran_descriptor {
    void *base;
    size_t offset;
    size_t element_bytes;
    int version;
    uint8_t rank, type;
    int16_t attribute;
    ptrdiff_t span;
    struct {
        ptrdiff_t stride, lower_bound, upper_bound; /* in elements */
    } dimensions[];
};

/* For a BIND(C) procedure. This is gfortran's CFI_cdesc_t, whose header clang cannot find. */
struct c_descriptor {
    void *base;
    size_t element_bytes;
    int version;
    uint8_t rank, attribute;
    int16_t type;
    struct {
        ptrdiff_t lower_bound, extent, stride; /* the stride is in bytes */
    } dimensions[];
};

/* These return the buffer to give to C: the array if it is contiguous, else see ringmpi_stage(). */
void *open_gfortran_descriptor(struct staging *staging, const struct gfortran_descriptor *array,
                               enum section_use use, int64_t count, MPI_Datatype datatype);
void *open_c_descriptor(struct staging *staging, const struct c_descriptor *array,
                        enum section_use use, int64_t count, MPI_Datatype datatype);
