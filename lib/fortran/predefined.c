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

/* MPICH and Open MPI keep the callbacks of mpi_f08 in a module of one and the same name. */
#define WITH_MODULE_NAME(name, original)                                                           \
    ALIAS(name##_, original);                                                                      \
    ALIAS(__mpi_f08_callbacks_MOD_##name, original)

ALIAS(mpi_dup_fn_, duplicate_integer);
WITH_MODULE_NAME(mpi_comm_dup_fn, duplicate_address);
WITH_MODULE_NAME(mpi_type_dup_fn, duplicate_address);
WITH_MODULE_NAME(mpi_win_dup_fn, duplicate_address);
ALIAS(mpi_null_copy_fn_, copy_nothing);
WITH_MODULE_NAME(mpi_comm_null_copy_fn, copy_nothing);
WITH_MODULE_NAME(mpi_type_null_copy_fn, copy_nothing);
WITH_MODULE_NAME(mpi_win_null_copy_fn, copy_nothing);
ALIAS(mpi_null_delete_fn_, delete_nothing);
WITH_MODULE_NAME(mpi_comm_null_delete_fn, delete_nothing);
WITH_MODULE_NAME(mpi_type_null_delete_fn, delete_nothing);
WITH_MODULE_NAME(mpi_win_null_delete_fn, delete_nothing);
WITH_MODULE_NAME(mpi_conversion_fn_null, convert_nothing);
WITH_MODULE_NAME(mpi_conversion_fn_null_c, convert_nothing);

bool is_null_conversion(fortran_procedure *conversion)
{
    return conversion == mpi_conversion_fn_null_ || conversion == mpi_conversion_fn_null_c_ ||
           conversion == __mpi_f08_callbacks_MOD_mpi_conversion_fn_null ||
           conversion == __mpi_f08_callbacks_MOD_mpi_conversion_fn_null_c;
}
