/* Fortran's MPI_BOTTOM and its like are variables in common blocks, known by their addresses.
 * The blocks have MPICH's names and layouts in both ABIs. Include MPI's definitions first. */
#pragma once

#include <stdbool.h>

extern struct buffer_sentinels {
    MPI_Fint bottom, in_place;
    MPI_Status status_ignore;
} mpipriv1_;

extern struct array_sentinels {
    MPI_Status statuses_ignore;
    MPI_Fint errcodes_ignore;
} mpipriv2_;

extern struct string_sentinels {
    char argvs_null, argv_null;
} mpiprivc_;

extern MPI_Fint fortran_unweighted __asm__("mpifcmb5_");
extern MPI_Fint fortran_weights_empty __asm__("mpifcmb9_");
extern MPI_Fint fortran_buffer_automatic __asm__("mpifcmba_");

static inline bool is_ignored_fortran_status(const void *status)
{
    return status == &mpipriv1_.status_ignore || status == &mpipriv2_.statuses_ignore;
}
