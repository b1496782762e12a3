/* MPI's datatype objects, each of which wraps a type map. */
#pragma once

#include "dtype/dtype.h"
#include "lib/attribute/attribute.h"
#include "lib/object/checks.h"

struct datatype {
    struct object object;
    struct dtype *type;
    bool committed;
    bool is_freed;
    char *name;            /* the user's, or NULL */
    struct recipe *recipe; /* how it was made; NULL for a named type */
    struct datatype *next_doomed;
};

static inline struct buffer buffer_of(const void *base, int64_t count,
                                      const struct datatype *datatype)
{
    return (struct buffer){(void *)base, count, datatype->type};
}

/* The named datatype of a basic type, which is no pair. */
struct datatype *datatype_of_basic(const struct dtype *basic);

/* Takes over one reference to each argument. */
struct datatype *datatype_create(struct dtype *type, struct recipe *recipe);

/* A new object for the same type map, which decodes as `datatype` does, for the user to free.
 * A predefined datatype is returned as it is. */
struct datatype *datatype_clone(struct datatype *datatype);

/* The error class of an outcome, with its message. */
int datatype_report(enum dtype_outcome outcome);

int reject_uncommitted(const char *name) COLD;
int reject_in_place(const char *name) COLD;

/* For a handle that names no datatype. No elements need none, so MPI_BYTE may stand in. */
static inline struct datatype *stand_in_datatype(MPI_Datatype handle, int64_t count)
{
    return handle == MPI_DATATYPE_NULL && count == 0 ? datatype_from_handle(MPI_BYTE) : NULL;
}

/* `datatype` may be NULL. */
static inline int check_committed(const struct datatype *datatype, const char *name)
{
    return likely(!datatype || datatype->committed) ? MPI_SUCCESS
                                                    : refused(reject_uncommitted(name));
}

/* A null buffer is MPI_BOTTOM, which needs a datatype that holds absolute addresses. */
static inline int check_buffer(const void *data, int64_t count, const struct datatype *datatype,
                               const char *name)
{
    if (unlikely(data == MPI_IN_PLACE))
        return count == 0 && tolerates_habits() ? MPI_SUCCESS : refused(reject_in_place(name));
    if (likely(data) || count == 0 || datatype->type->size == 0 || datatype->type->true_lb != 0)
        return MPI_SUCCESS;
    return refused(reject_null(MPI_ERR_BUFFER, name));
}

void datatypes_predefine(void);
