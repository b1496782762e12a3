/* mpi_f08 passes a buffer as a descriptor, which tells where its elements lie. */
#pragma once

#include "lib/api/fortran_support.h"

#include <mpi.h>

/* What gfortran passes to an ordinary procedure, and gfortran 8 to any. */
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

/* CFI_cdesc_t, which gfortran passes to a BIND(C) procedure and flang to any. */
struct c_descriptor {
    void *base;
    size_t element_bytes;
    int version;
    uint8_t rank;
    uint8_t type_and_attribute[3]; /* in an order of the compiler's choice, and never all 0 */
    struct {
        ptrdiff_t lower_bound, extent, stride; /* the stride is in bytes */
    } dimensions[];
};

/* One library serves the programs of all these compilers. */
union descriptor {
    void *base;
    struct gfortran_descriptor gfortran;
    struct c_descriptor c;
};

/* Its type lies where gfortran's has the top bytes of a size, which would be a terabyte or more. */
static inline bool descriptor_is_c(const union descriptor *array)
{
    return array->gfortran.element_bytes >> 40;
}

/* Returns the buffer to give to C: the array if it is contiguous, else see ringmpi_stage(). */
void *open_descriptor(struct staging *staging, const union descriptor *array, enum section_use use,
                      int64_t count, MPI_Datatype datatype);
