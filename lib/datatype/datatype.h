/* MPI's datatype objects, each of which wraps a type map. */
#pragma once

#include "dtype/dtype.h"
#include "lib/api/impl.h"

struct datatype {
    struct object object;
    struct dtype *type;
    bool committed;
};

static inline struct buffer buffer_of(const void *base, int64_t count,
                                      const struct datatype *datatype)
{
    return (struct buffer){(void *)base, count, datatype->type};
}
