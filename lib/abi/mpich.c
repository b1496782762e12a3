/* What programs built for MPICH import beside MPI's functions. */
#include "lib/api/call.h"

#ifdef RINGMPI_MPICH_ABI

static int unweighted, weights_empty;
static char all_handles;

EXPORT int *const MPI_UNWEIGHTED = &unweighted;
EXPORT int *const MPI_WEIGHTS_EMPTY = &weights_empty;
EXPORT MPI_T_pvar_handle const MPI_T_PVAR_ALL_HANDLES = (MPI_T_pvar_handle)&all_handles;

EXPORT int MPIR_Dup_fn(MPI_Comm comm, int keyval, void *extra_state, void *value_in,
                       void *value_out, int *flag)
{
    (void)comm, (void)keyval, (void)extra_state;
    *(void **)value_out = value_in;
    *flag = 1;
    return MPI_SUCCESS;
}

/* These queue work on a GPU stream. PETSc imports them, and calls them only if it has a GPU. */
static int refuse_gpu_stream(void)
{
    return MPI_ERR_UNSUPPORTED_OPERATION;
}

#define GPU_ONLY(name) EXPORT int name(void) __attribute__((alias("refuse_gpu_stream")))

GPU_ONLY(MPIX_Allreduce_enqueue);
GPU_ONLY(MPIX_Irecv_enqueue);
GPU_ONLY(MPIX_Isend_enqueue);
GPU_ONLY(MPIX_Recv_enqueue);
GPU_ONLY(MPIX_Send_enqueue);
GPU_ONLY(MPIX_Wait_enqueue);
GPU_ONLY(MPIX_Waitall_enqueue);

/* Programs ask these whether they may pass GPU memory to MPI. */
static int deny_support(void)
{
    return false;
}

static int deny_support_of(int gpu_type, int *is_supported)
{
    (void)gpu_type;
    *is_supported = false;
    return MPI_SUCCESS;
}

EXPORT int MPIX_Query_cuda_support(void) __attribute__((alias("deny_support")));
EXPORT int MPIX_Query_hip_support(void) __attribute__((alias("deny_support")));
EXPORT int MPIX_Query_ze_support(void) __attribute__((alias("deny_support")));
EXPORT int MPIX_GPU_query_support(int gpu_type, int *is_supported)
    __attribute__((alias("deny_support_of")));

#endif
