/* MPI_STATUS_F2F08 and MPI_STATUS_F082F, whose arguments have two types in one call. */
#include "lib/fortran/bindings.h"

static void status_to_type(const MPI_Fint *f_status, MPI_F08_status *f08_status, int *ierror)
{
    ringmpi_fortran_calls(__builtin_return_address(0));
    int outcome = PMPI_Status_f2f08(f_status, f08_status);
    if (ierror)
        *ierror = outcome;
}

static void status_to_array(const MPI_F08_status *f08_status, MPI_Fint *f_status, int *ierror)
{
    ringmpi_fortran_calls(__builtin_return_address(0));
    int outcome = PMPI_Status_f082f(f08_status, f_status);
    if (ierror)
        *ierror = outcome;
}

ALIAS(mpi_status_f2f08_, status_to_type);
ALIAS(pmpi_status_f2f08_, status_to_type);
ALIAS(mpi_status_f2f08_f08_, status_to_type);
ALIAS(pmpi_status_f2f08_f08_, status_to_type);
ALIAS(mpi_status_f082f_, status_to_array);
ALIAS(pmpi_status_f082f_, status_to_array);
ALIAS(mpi_status_f082f_f08_, status_to_array);
ALIAS(pmpi_status_f082f_f08_, status_to_array);

#ifdef RINGMPI_MPICH_ABI
ALIAS(__mpi_f08_types_MOD_mpi_status_f2f08, status_to_type);
ALIAS(__mpi_f08_types_MOD_pmpi_status_f2f08, status_to_type);
ALIAS(__mpi_f08_types_MOD_mpi_status_f082f, status_to_array);
ALIAS(__mpi_f08_types_MOD_pmpi_status_f082f, status_to_array);
#endif
