/* Reading and writing a status. */
#include "impl/status.h"

#include "lib/datatype/datatype.h"
#include "lib/object/status.h"

int impl_get_count(const MPI_Status *status, struct datatype *datatype, int64_t *count)
{
    int64_t bytes = status_bytes(status);
    int64_t size = datatype->type->size;
    if (size == 0)
        *count = bytes == 0 ? 0 : MPI_UNDEFINED;
    else
        *count = bytes % size == 0 ? bytes / size : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

int impl_status_set_cancelled(MPI_Status *status, int flag)
{
    status_store(status, status_bytes(status), flag != 0);
    return MPI_SUCCESS;
}

#define DEFINE_ACCESSORS(name, field)                                                              \
    int impl_status_get_##name(const MPI_Status *status, int *value)                               \
    {                                                                                              \
        *value = status->field;                                                                    \
        return MPI_SUCCESS;                                                                        \
    }                                                                                              \
    int impl_status_set_##name(MPI_Status *status, int value)                                      \
    {                                                                                              \
        status->field = value;                                                                     \
        return MPI_SUCCESS;                                                                        \
    }

DEFINE_ACCESSORS(source, MPI_SOURCE)
DEFINE_ACCESSORS(tag, MPI_TAG)
DEFINE_ACCESSORS(error, MPI_ERROR)
