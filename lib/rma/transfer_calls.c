/* MPI_Put and MPI_Get. */
#include "impl/rma.h"
#include "lib/rma/operation.h"
#include "lib/rma/quick_operations.h"

int impl_put(const void *origin_addr, int64_t origin_count, struct datatype *origin_datatype,
             int target_rank, MPI_Aint target_disp, int64_t target_count,
             struct datatype *target_datatype, struct win *win)
{
    if (quick_put(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                  target_count, target_datatype, win))
        return MPI_SUCCESS;
    struct operation operation = {
        .action = {.verb = VERB_PUT},
        .operand = buffer_of(origin_addr, origin_count, origin_datatype),
        .target = buffer_of(NULL, target_count, target_datatype),
        .rank = target_rank,
        .displacement = target_disp,
    };
    return operation_start(win, &operation);
}

int impl_get(void *origin_addr, int64_t origin_count, struct datatype *origin_datatype,
             int target_rank, MPI_Aint target_disp, int64_t target_count,
             struct datatype *target_datatype, struct win *win)
{
    if (quick_get(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                  target_count, target_datatype, win))
        return MPI_SUCCESS;
    struct operation operation = {
        .action = {.verb = VERB_GET, .fetches = true},
        .result = buffer_of(origin_addr, origin_count, origin_datatype),
        .target = buffer_of(NULL, target_count, target_datatype),
        .rank = target_rank,
        .displacement = target_disp,
    };
    return operation_start(win, &operation);
}
