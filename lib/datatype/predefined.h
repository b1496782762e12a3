/* The value-and-index pairs that MPI_MINLOC and MPI_MAXLOC work on. */
#pragma once

#include "lib/datatype/datatype.h"

struct pair_datatype {
    struct datatype datatype;
    struct dtype type;
    struct dtype_block blocks[2];
};

/* NULL if the standard has no name for the pair. */
struct datatype *named_pair_of(const struct dtype *value, const struct dtype *index);
