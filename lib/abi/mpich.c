/* What programs built for MPICH import beside MPI's functions. */
#include "lib/api/frame.h"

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

#endif
