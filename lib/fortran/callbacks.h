/* C callbacks that call Fortran ones, which they find in a closure passed as their extra state.
 *
 * The library itself calls operations, error handlers and attribute callbacks in their language. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "handles are passed by their low half");

typedef void fortran_procedure(void);

/* free_trampoline() frees the closure. */
void *request_closure(fortran_procedure *query, fortran_procedure *release,
                      fortran_procedure *cancel, MPI_Aint *state);
MPI_Grequest_query_function query_trampoline;
MPI_Grequest_free_function free_trampoline;
MPI_Grequest_cancel_function cancel_trampoline;

/* A data representation, and so its closure, lasts as long as the process. */
void *datarep_closure(fortran_procedure *read, fortran_procedure *write, fortran_procedure *extent,
                      const MPI_Aint *state);
MPI_Datarep_conversion_function read_trampoline, write_trampoline;
MPI_Datarep_conversion_function_c read_trampoline_c, write_trampoline_c;
MPI_Datarep_extent_function extent_trampoline;

bool is_null_conversion(fortran_procedure *conversion);
