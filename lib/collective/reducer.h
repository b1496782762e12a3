/* An operation together with the datatype that it works on. */
#pragma once

#include "lib/collective/fold.h"
#include "lib/datatype/op.h"

struct reducer {
    struct op *op; /* NULL if the collective is no reduction */
    struct datatype *datatype;
    reduce_kernel *kernel; /* NULL for a user's operation, or a type that is not dense */
    int element_bytes;
};

static inline struct reducer reducer_for(struct op *op, struct datatype *datatype)
{
    const struct dtype *type = datatype->type;
    return (struct reducer){op, datatype, type->dense ? op_kernel(op, type) : NULL,
                            type->element.bytes};
}

/* Whether the kernel can work on pieces that were cut at any multiple of a cache line. */
static inline bool reducer_takes_pieces(const struct reducer *reducer)
{
    int bytes = reducer->element_bytes;
    return reducer->kernel && bytes <= CACHE_LINE && (bytes & (bytes - 1)) == 0;
}

/* For a reducer that takes pieces. */
static inline struct folder reducer_folder(const struct reducer *reducer)
{
    return (struct folder){reducer->kernel, reducer->element_bytes};
}
