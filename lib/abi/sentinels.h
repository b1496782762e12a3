/* Fortran's MPI_BOTTOM and its like are variables, known by their addresses. The standard ABI has
 * MPICH's common blocks for them. Include MPI's definitions first. */
#pragma once

#include <stdbool.h>

#ifdef RINGMPI_OPENMPI_ABI

extern MPI_Fint mpi_fortran_bottom_, mpi_fortran_in_place_, mpi_fortran_buffer_automatic_,
    mpi_fortran_errcodes_ignore_, mpi_fortran_unweighted_, mpi_fortran_weights_empty_;
extern MPI_Status mpi_fortran_status_ignore_, mpi_fortran_statuses_ignore_;
extern char mpi_fortran_argv_null_, mpi_fortran_argvs_null_;

#define SENTINEL(name) (&mpi_fortran_##name##_)

#else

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

extern MPI_Fint mpifcmb5_, mpifcmb9_, mpifcmba_;

#define SENTINEL(name) (&COMMON_##name)
#define COMMON_bottom mpipriv1_.bottom
#define COMMON_in_place mpipriv1_.in_place
#define COMMON_status_ignore mpipriv1_.status_ignore
#define COMMON_statuses_ignore mpipriv2_.statuses_ignore
#define COMMON_errcodes_ignore mpipriv2_.errcodes_ignore
#define COMMON_argvs_null mpiprivc_.argvs_null
#define COMMON_argv_null mpiprivc_.argv_null
#define COMMON_unweighted mpifcmb5_
#define COMMON_weights_empty mpifcmb9_
#define COMMON_buffer_automatic mpifcmba_

#endif

#ifdef RINGMPI_MPICH_ABI

/* MPICH's mpi_f08 has a second set. */
#define LINK_CONSTANT(name) f08_##name __asm__("__mpi_f08_link_constants_MOD_mpi_" #name)

extern MPI_Fint f08_bottom __asm__("MPIR_F08_MPI_BOTTOM");
extern MPI_Fint f08_in_place __asm__("MPIR_F08_MPI_IN_PLACE");
extern MPI_Status f08_status_ignore __asm__("MPIR_F08_MPI_STATUS_IGNORE_OBJ");
extern MPI_Status f08_statuses_ignore __asm__("MPIR_F08_MPI_STATUSES_IGNORE_OBJ");
extern MPI_Fint LINK_CONSTANT(errcodes_ignore), LINK_CONSTANT(buffer_automatic);
extern MPI_Fint LINK_CONSTANT(unweighted), LINK_CONSTANT(weights_empty);
extern char LINK_CONSTANT(argv_null), LINK_CONSTANT(argvs_null);

#define IS_SENTINEL(address, name) ((address) == SENTINEL(name) || (address) == &f08_##name)

#else

#define IS_SENTINEL(address, name) ((address) == SENTINEL(name))

#endif

static inline bool is_ignored_fortran_status(const void *status)
{
    return IS_SENTINEL(status, status_ignore) || IS_SENTINEL(status, statuses_ignore);
}
