/* Conversions between Fortran's arguments and C's. They are out of line, which keeps the
 * generated bindings small and quick to compile. */
#pragma once

#include "lib/abi/fortran_support.h"
#include "lib/fortran/scratch.h"

#include <mpi.h>

/* These turn Fortran's sentinels into C's, and leave other values alone. */
void *buffer_from_fortran(void *buffer);
void *buffer_to_fortran(void *buffer);
MPI_Status *status_from_fortran(MPI_Status *status);
int *weights_from_fortran(int *weights);
int *errcodes_from_fortran(int *errcodes);
int keyval_from_fortran(int keyval);

/* For handles of any kind. The result may be `handles` itself. */
void *handles_from_fortran(struct scratch *scratch, MPI_Fint *handles, int64_t count);
void handles_to_fortran(const void *converted, MPI_Fint *handles, int64_t count);

/* `count` and each index may be MPI_UNDEFINED. */
void count_from_one(int *indexes, int count);

bool is_root(MPI_Fint comm, int root);

/* For MPI-1's calls, which keep addresses and sizes in default INTEGERs. */
int address_to_fortran(MPI_Aint address);
MPI_Aint *addresses_from_fortran(struct scratch *scratch, const int *addresses, int count);
int size_to_fortran(MPI_Aint size);
