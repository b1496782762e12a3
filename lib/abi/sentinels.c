#include "lib/api/frame.h"

#include "lib/abi/sentinels.h"

/* The linker warns if a program's common block is more aligned than its definition here. */
#define COMMON_BLOCK EXPORT __attribute__((aligned(CACHE_LINE)))

#ifdef RINGMPI_OPENMPI_ABI
COMMON_BLOCK MPI_Fint mpi_fortran_bottom_, mpi_fortran_in_place_, mpi_fortran_buffer_automatic_,
    mpi_fortran_errcodes_ignore_, mpi_fortran_unweighted_, mpi_fortran_weights_empty_;
COMMON_BLOCK MPI_Status mpi_fortran_status_ignore_, mpi_fortran_statuses_ignore_;
COMMON_BLOCK char mpi_fortran_argv_null_, mpi_fortran_argvs_null_;
#else
COMMON_BLOCK struct buffer_sentinels mpipriv1_;
COMMON_BLOCK struct array_sentinels mpipriv2_;
COMMON_BLOCK struct string_sentinels mpiprivc_;
COMMON_BLOCK MPI_Fint mpifcmb5_, mpifcmb9_, mpifcmba_;
#endif

#ifdef RINGMPI_MPICH_ABI
COMMON_BLOCK MPI_Fint f08_bottom, f08_in_place, f08_buffer_automatic, f08_errcodes_ignore,
    f08_unweighted, f08_weights_empty;
COMMON_BLOCK MPI_Status f08_status_ignore, f08_statuses_ignore;
COMMON_BLOCK char f08_argv_null, f08_argvs_null;
#endif

EXPORT MPI_Fint *MPI_F_STATUS_IGNORE = (MPI_Fint *)SENTINEL(status_ignore);
EXPORT MPI_Fint *MPI_F_STATUSES_IGNORE = (MPI_Fint *)SENTINEL(statuses_ignore);
EXPORT MPI_F08_status *MPI_F08_STATUS_IGNORE = SENTINEL(status_ignore);
EXPORT MPI_F08_status *MPI_F08_STATUSES_IGNORE = SENTINEL(statuses_ignore);
