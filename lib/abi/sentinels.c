#include "lib/api/call.h"

#include "lib/abi/sentinels.h"

/* The linker warns if a program's common block is more aligned than its definition here. */
#define COMMON_BLOCK EXPORT __attribute__((aligned(CACHE_LINE)))

COMMON_BLOCK struct buffer_sentinels mpipriv1_;
COMMON_BLOCK struct array_sentinels mpipriv2_;
COMMON_BLOCK struct string_sentinels mpiprivc_;
COMMON_BLOCK MPI_Fint fortran_unweighted;
COMMON_BLOCK MPI_Fint fortran_weights_empty;
COMMON_BLOCK MPI_Fint fortran_buffer_automatic;

EXPORT MPI_Fint *MPI_F_STATUS_IGNORE = (MPI_Fint *)&mpipriv1_.status_ignore;
EXPORT MPI_Fint *MPI_F_STATUSES_IGNORE = (MPI_Fint *)&mpipriv2_.statuses_ignore;
EXPORT MPI_F08_status *MPI_F08_STATUS_IGNORE = &mpipriv1_.status_ignore;
EXPORT MPI_F08_status *MPI_F08_STATUSES_IGNORE = &mpipriv2_.statuses_ignore;
