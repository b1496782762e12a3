/* MPI_Put and MPI_Get. */
#include "impl/rma.h"
#include "lib/rma/operation.h"

int impl_put(const void *origin_addr, int64_t origin_count, struct datatype *origin_datatype,
             int target_rank, MPI_Aint target_disp, int64_t target_count,
             struct datatype *target_datatype, struct win *win)
{
    struct buffer origin = buffer_of(origin_addr, origin_count, origin_datatype);
    return operation_start(win,
                           &(struct operation){VERB_PUT, false, origin, NO_BUFFER, target_rank,
                                               target_disp, target_count, target_datatype, NULL});
}

int impl_get(void *origin_addr, int64_t origin_count, struct datatype *origin_datatype,
             int target_rank, MPI_Aint target_disp, int64_t target_count,
             struct datatype *target_datatype, struct win *win)
{
    struct buffer origin = buffer_of(origin_addr, origin_count, origin_datatype);
    return operation_start(win,
                           &(struct operation){VERB_GET, true, NO_BUFFER, origin, target_rank,
                                               target_disp, target_count, target_datatype, NULL});
}
