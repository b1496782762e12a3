/* Fortran's predefined callbacks, such as MPI_COMM_DUP_FN. A program may also call them. */
#include "lib/fortran/bindings.h"

#define DEFINE_DUP(name, value_type)                                                               \
    static void name(const MPI_Fint *object, const int *keyval, const value_type *state,           \
                     const value_type *value_in, value_type *value_out, int *flag, int *ierror)    \
    {                                                                                              \
        (void)object, (void)keyval, (void)state;                                                   \
        *value_out = *value_in;                                                                    \
        *flag = true;                                                                              \
        *ierror = MPI_SUCCESS;                                                                     \
    }

DEFINE_DUP(duplicate_address, MPI_Aint)
DEFINE_DUP(duplicate_integer, int)

static void copy_nothing(const MPI_Fint *object, const int *keyval, const void *state,
                         const void *value_in, void *value_out, int *flag, int *ierror)
{
    (void)object, (void)keyval, (void)state, (void)value_in, (void)value_out;
    *flag = false;
    *ierror = MPI_SUCCESS;
}

static void delete_nothing(const MPI_Fint *object, const int *keyval, const void *value,
                           const void *state, int *ierror)
{
    (void)object, (void)keyval, (void)value, (void)state;
    *ierror = MPI_SUCCESS;
}

/* Only its address matters. */
static void convert_nothing(void)
{
}

ALIAS(mpi_dup_fn_, duplicate_integer);
ALIAS(mpi_comm_dup_fn_, duplicate_address);
ALIAS(mpi_type_dup_fn_, duplicate_address);
ALIAS(mpi_win_dup_fn_, duplicate_address);
ALIAS(mpi_null_copy_fn_, copy_nothing);
ALIAS(mpi_comm_null_copy_fn_, copy_nothing);
ALIAS(mpi_type_null_copy_fn_, copy_nothing);
ALIAS(mpi_win_null_copy_fn_, copy_nothing);
ALIAS(mpi_null_delete_fn_, delete_nothing);
ALIAS(mpi_comm_null_delete_fn_, delete_nothing);
ALIAS(mpi_type_null_delete_fn_, delete_nothing);
ALIAS(mpi_win_null_delete_fn_, delete_nothing);
ALIAS(mpi_conversion_fn_null_, convert_nothing);
ALIAS(mpi_conversion_fn_null_c_, convert_nothing);

bool is_null_conversion(fortran_procedure *conversion)
{
    return conversion == mpi_conversion_fn_null_ || conversion == mpi_conversion_fn_null_c_;
}
