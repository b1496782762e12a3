/* MPI_SIZEOF and MPI_F_SYNC_REG. They need nothing of the library, so a program that is built for
 * Open MPI, whose library names them otherwise, carries them with it. */
#include "lib/fortran/bindings.h"

static void size_of_element(const union descriptor *variable, int *size, int *ierror)
{
    *size = (int)(descriptor_is_c(variable) ? variable->c.element_bytes
                                            : variable->gfortran.element_bytes);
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

#if defined(RINGMPI_OPENMPI_ABI)

ALIAS(mpi_f_sync_reg_f08_, sync_registers);
ALIAS(pmpi_f_sync_reg_f08_, sync_registers);

#elif defined(RINGMPI_MPICH_ABI)

ALIAS(mpi_f_sync_reg_f08ts_, sync_registers);
ALIAS(pmpir_f_sync_reg_f08ts_, sync_registers);

#define F08_SIZEOF(type) ALIAS(__mpi_f08_types_MOD_mpi_sizeof_##type, size_of_element)

F08_SIZEOF(character);
F08_SIZEOF(logical);
F08_SIZEOF(xint8);
F08_SIZEOF(xint16);
F08_SIZEOF(xint32);
F08_SIZEOF(xint64);
F08_SIZEOF(xreal32);
F08_SIZEOF(xreal64);
F08_SIZEOF(xreal128);
F08_SIZEOF(xcomplex32);
F08_SIZEOF(xcomplex64);
F08_SIZEOF(xcomplex128);

#endif
