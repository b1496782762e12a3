/* Conversions between Fortran's arguments and C's. They are out of line, which keeps the
 * generated bindings small and quick to compile. */
#pragma once

#include "lib/api/fortran_support.h"
#include "lib/fortran/scratch.h"

#include <mpi.h>

/* These turn Fortran's sentinels into C's, and leave other values alone. */
void *buffer_from_fortran(void *buffer);
void *buffer_to_fortran(void *buffer);
MPI_Status *status_from_fortran(MPI_Status *status);
int *weights_from_fortran(int *weights);
int *errcodes_from_fortran(int *errcodes);
int keyval_from_fortran(int keyval);

/* `prefix` is that of the kind's functions, such as Comm or Type. Where a handle is the same number
 * in both languages (see lib/object/handle.h), a cast saves the call. */
#define C_HANDLE_TYPE(prefix) __typeof__(PMPI_##prefix##_f2c(0))
#if defined(RINGMPI_OPENMPI_ABI)
#define IS_SAME_NUMBER(prefix) false
#elif defined(RINGMPI_MPICH_ABI)
#define IS_SAME_NUMBER(prefix) (sizeof(C_HANDLE_TYPE(prefix)) == sizeof(MPI_Fint))
#else
#define IS_SAME_NUMBER(prefix) true
#endif
#define HANDLE_FROM_FORTRAN(prefix, number)                                                        \
    (IS_SAME_NUMBER(prefix) ? (C_HANDLE_TYPE(prefix))(intptr_t)(number)                            \
                            : PMPI_##prefix##_f2c(number))
#define HANDLE_TO_FORTRAN(prefix, handle)                                                          \
    (IS_SAME_NUMBER(prefix) ? (MPI_Fint)(intptr_t)(handle) : PMPI_##prefix##_c2f(handle))

/* The converted array may be `handles` itself. */
#define DECLARE_ARRAY_CONVERSIONS(name, type)                                                      \
    type *name##_from_fortran(struct scratch *scratch, MPI_Fint *handles, int64_t count);          \
    void name##_to_fortran(const type *converted, MPI_Fint *handles, int64_t count)

DECLARE_ARRAY_CONVERSIONS(datatypes, MPI_Datatype);
DECLARE_ARRAY_CONVERSIONS(infos, MPI_Info);
DECLARE_ARRAY_CONVERSIONS(requests, MPI_Request);

/* `count` and each index may be MPI_UNDEFINED. */
void count_from_one(int *indexes, int count);

struct comm_shape shape_of(MPI_Fint comm);
bool is_root(MPI_Fint comm, int root);

/* For MPI-1's calls, which keep addresses and sizes in default INTEGERs. */
int address_to_fortran(MPI_Aint address);
MPI_Aint *addresses_from_fortran(struct scratch *scratch, const int *addresses, int count);
int size_to_fortran(MPI_Aint size);
