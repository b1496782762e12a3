/* Sizes, bounds, addresses, and counts of basic elements. */
#include "impl/datatype.h"
#include "lib/datatype/datatype.h"
#include "lib/object/checks.h"

#include <inttypes.h>

MPI_Aint impl_aint_add(MPI_Aint base, MPI_Aint disp)
{
    return (MPI_Aint)((uintptr_t)base + (uintptr_t)disp);
}

MPI_Aint impl_aint_diff(MPI_Aint addr1, MPI_Aint addr2)
{
    return (MPI_Aint)((uintptr_t)addr1 - (uintptr_t)addr2);
}

int impl_get_elements(const MPI_Status *status, struct datatype *datatype, int64_t *count)
{
    struct signature received = signature_prefix(datatype->type, IN_BYTES, status_bytes(status));
    bool is_whole = received.length[IN_BYTES] == status_bytes(status);
    *count = is_whole ? received.length[IN_ELEMENTS] : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

int impl_status_set_elements(MPI_Status *status, struct datatype *datatype, int64_t count)
{
    const struct dtype *type = datatype->type;
    int64_t most = signature_prefix(type, IN_BYTES, INT64_MAX).length[IN_ELEMENTS];
    if (type->size > 0 && count > most)
        return fail(MPI_ERR_COUNT, "count is %" PRId64 ", which would pass 2^63 bytes", count);
    int64_t bytes = signature_prefix(type, IN_ELEMENTS, count).length[IN_BYTES];
    status_store(status, bytes, status_is_cancelled(status));
    return MPI_SUCCESS;
}
