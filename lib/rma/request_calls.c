/* The request-based operations. No target can hold one up, so each is over when its call ends. */
#include "impl/rma.h"
#include "lib/p2p/request.h"
#include "lib/rma/epoch.h"

static int check_epoch(const struct win *win, int rank)
{
    bool is_fenced = win->epoch == EPOCH_FENCE || win->epoch == EPOCH_AFTER_FENCE;
    if (rank == MPI_PROC_NULL || (is_fenced && tolerates_habits()))
        return MPI_SUCCESS;
    return epoch_check_passive(win);
}

static int finish(int error, struct win *win, int rank, struct request **request)
{
    if (error)
        return error;
    if (rank != MPI_PROC_NULL)
        endpoint_complete(win->targets[rank].endpoint, LOCALLY);
    epoch_order_accesses(LOCALLY);
    *request = request_create_complete(&win->object);
    return MPI_SUCCESS;
}

int impl_rput(const void *origin_addr, int64_t origin_count, struct datatype *origin_datatype,
              int target_rank, MPI_Aint target_disp, int64_t target_count,
              struct datatype *target_datatype, struct win *win, struct request **request)
{
    int error = check_epoch(win, target_rank);
    if (!error)
        error = impl_put(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                         target_count, target_datatype, win);
    return finish(error, win, target_rank, request);
}

int impl_rget(void *origin_addr, int64_t origin_count, struct datatype *origin_datatype,
              int target_rank, MPI_Aint target_disp, int64_t target_count,
              struct datatype *target_datatype, struct win *win, struct request **request)
{
    int error = check_epoch(win, target_rank);
    if (!error)
        error = impl_get(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                         target_count, target_datatype, win);
    return finish(error, win, target_rank, request);
}

int impl_raccumulate(const void *origin_addr, int64_t origin_count,
                     struct datatype *origin_datatype, int target_rank, MPI_Aint target_disp,
                     int64_t target_count, struct datatype *target_datatype, struct op *op,
                     struct win *win, struct request **request)
{
    int error = check_epoch(win, target_rank);
    if (!error)
        error = impl_accumulate(origin_addr, origin_count, origin_datatype, target_rank,
                                target_disp, target_count, target_datatype, op, win);
    return finish(error, win, target_rank, request);
}

int impl_rget_accumulate(const void *origin_addr, int64_t origin_count,
                         struct datatype *origin_datatype, void *result_addr, int64_t result_count,
                         struct datatype *result_datatype, int target_rank, MPI_Aint target_disp,
                         int64_t target_count, struct datatype *target_datatype, struct op *op,
                         struct win *win, struct request **request)
{
    int error = check_epoch(win, target_rank);
    if (!error)
        error = impl_get_accumulate(origin_addr, origin_count, origin_datatype, result_addr,
                                    result_count, result_datatype, target_rank, target_disp,
                                    target_count, target_datatype, op, win);
    return finish(error, win, target_rank, request);
}
