/* The procedures of fortran_only.inc.in. */
#include "lib/fortran/bindings.h"

static void size_of_element(const struct gfortran_descriptor *variable, int *size, int *ierror)
{
    *size = (int)variable->element_bytes;
    if (ierror)
        *ierror = MPI_SUCCESS;
}

ALIAS(mpi_sizeof_f08ts_, size_of_element);
ALIAS(pmpi_sizeof_f08ts_, size_of_element);

/* The call is the effect: the caller's compiler must assume that the buffer changes. */
static void sync_registers(const void *buffer)
{
    (void)buffer;
}

ALIAS(mpi_f_sync_reg_, sync_registers);
ALIAS(pmpi_f_sync_reg_, sync_registers);
ALIAS(MPI_F_sync_reg_f08ts, sync_registers);
ALIAS(PMPI_F_sync_reg_f08ts, sync_registers);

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
