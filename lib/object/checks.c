/* The messages for bad arguments. */
#include "lib/object/checks.h"

#include <inttypes.h>

static const int handle_error_classes[OBJECT_KIND_COUNT] = {
    [OBJECT_COMM] = MPI_ERR_COMM,       [OBJECT_GROUP] = MPI_ERR_GROUP,
    [OBJECT_DATATYPE] = MPI_ERR_TYPE,   [OBJECT_OP] = MPI_ERR_OP,
    [OBJECT_INFO] = MPI_ERR_INFO,       [OBJECT_ERRHANDLER] = MPI_ERR_ERRHANDLER,
    [OBJECT_REQUEST] = MPI_ERR_REQUEST, [OBJECT_WIN] = MPI_ERR_WIN,
    [OBJECT_FILE] = MPI_ERR_FILE,       [OBJECT_SESSION] = MPI_ERR_SESSION,
    [OBJECT_MESSAGE] = MPI_ERR_REQUEST,
};

struct handle_names {
    const char *type, *null;
    uint32_t null_bits;
};

static struct handle_names names_of(enum object_kind wanted)
{
#define NAMES_IF_WANTED(kind, name, type, null)                                                    \
    if (wanted == (kind))                                                                          \
        return (struct handle_names){#type, #null, HANDLE_BITS(null)};
    OBJECT_KINDS(NAMES_IF_WANTED)
    return (struct handle_names){"handle", "null", 0};
}

int reject_handle(enum object_kind kind, uint32_t handle, const char *name)
{
    int error_class = handle_error_classes[kind];
    struct handle_names names = names_of(kind);
    if (handle == names.null_bits)
        return fail(error_class, "%s is %s", name, names.null);

    for (enum object_kind other = OBJECT_COMM; other < OBJECT_KIND_COUNT; other++)
        if (object_find(other, handle))
            return fail(error_class, "%s is an %s, not an %s\n  Check the order of the arguments.",
                        name, names_of(other).type, names.type);
    return fail(error_class, "%s is not a valid %s\n  It was freed or never created.", name,
                names.type);
}

int reject_null(int error_class, const char *name)
{
    return fail(error_class, "%s is a null pointer", name);
}

int reject_negative(int error_class, int64_t value, const char *name)
{
    return fail(error_class, "%s is %" PRId64 ", but must not be negative", name, value);
}
