/* MPI's datatype objects, each of which wraps a type map. */
#pragma once

#include "dtype/dtype.h"
#include "lib/api/impl.h"

struct datatype {
    struct object object;
    struct dtype *type;
    bool committed;
    char *name;            /* the user's, or NULL */
    struct recipe *recipe; /* how it was made; NULL for a named type */
};

static inline struct buffer buffer_of(const void *base, int64_t count,
                                      const struct datatype *datatype)
{
    return (struct buffer){(void *)base, count, datatype->type};
}

/* The named datatype of a basic type. */
struct datatype *datatype_of_basic(const struct dtype *basic);

/* A new object for the same type map, which decodes as `datatype` does, for the user to free.
 * A predefined datatype is returned as it is. */
struct datatype *datatype_clone(struct datatype *datatype);

/* The error class of an outcome, with its message. */
int datatype_report(enum dtype_outcome outcome);
