/* MPI_Put and MPI_Get. */
#include "impl/rma.h"
#include "lib/rma/operation.h"

int impl_put(const void *origin_addr, int64_t origin_count, struct datatype *origin_datatype,
             int target_rank, MPI_Aint target_disp, int64_t target_count,
             struct datatype *target_datatype, struct win *win)
{
    struct buffer origin = buffer_of(origin_addr, origin_count, origin_datatype);
    struct buffer target = buffer_of(NULL, target_count, target_datatype);
    struct action put = {.verb = VERB_PUT};
    return operation_start(
        win, (struct operation){put, origin, target, target, target_rank, target_disp});
}

int impl_get(void *origin_addr, int64_t origin_count, struct datatype *origin_datatype,
             int target_rank, MPI_Aint target_disp, int64_t target_count,
             struct datatype *target_datatype, struct win *win)
{
    struct buffer origin = buffer_of(origin_addr, origin_count, origin_datatype);
    struct buffer target = buffer_of(NULL, target_count, target_datatype);
    struct action get = {.verb = VERB_GET, .fetches = true};
    return operation_start(
        win, (struct operation){get, target, origin, target, target_rank, target_disp});
}
