/* What the library tells about its binary interface. Its Fortran types are always gfortran's. */
#include "impl/abi.h"

#include "lib/datatype/datatype.h"
#include "lib/info/info.h"
#include "lib/object/checks.h"

#include <stdio.h>
#include <string.h>

enum { LARGEST_LOGICAL = 16 };

int impl_abi_get_version(int *abi_major, int *abi_minor)
{
#ifdef MPI_ABI_VERSION
    *abi_major = MPI_ABI_VERSION;
    *abi_minor = MPI_ABI_SUBVERSION;
#else
    *abi_major = *abi_minor = -1;
#endif
    return MPI_SUCCESS;
}

int impl_abi_get_info(struct info **info)
{
    *info = info_create();
    info_set_number(*info, "mpi_aint_size", sizeof(MPI_Aint));
    info_set_number(*info, "mpi_count_size", sizeof(MPI_Count));
    info_set_number(*info, "mpi_offset_size", sizeof(MPI_Offset));
    return MPI_SUCCESS;
}

int impl_abi_get_fortran_info(struct info **info)
{
    static const struct {
        const char *key;
        MPI_Datatype datatype;
    } defaults[] = {{"mpi_logical_size", MPI_LOGICAL},
                    {"mpi_integer_size", MPI_INTEGER},
                    {"mpi_real_size", MPI_REAL},
                    {"mpi_double_precision_size", MPI_DOUBLE_PRECISION}};
    static const char *const optional[] = {
        "logical1", "logical2", "logical4",  "logical8",  "logical16",     "integer1", "integer2",
        "integer4", "integer8", "integer16", "real2",     "real4",         "real8",    "real16",
        "complex4", "complex8", "complex16", "complex32", "double_complex"};

    *info = info_create();
    for (size_t i = 0; i < ARRAY_LENGTH(defaults); i++)
        info_set_number(*info, defaults[i].key,
                        datatype_from_handle(defaults[i].datatype)->type->size);
    for (size_t i = 0; i < ARRAY_LENGTH(optional); i++) {
        char key[MPI_MAX_INFO_KEY];
        snprintf(key, sizeof key, "mpi_%s_supported", optional[i]);
        info_set_flag(*info, key, true);
    }
    return MPI_SUCCESS;
}

int impl_abi_set_fortran_info(void)
{
    return fail(MPI_ERR_ABI, "the Fortran types are already set, to gfortran's\n"
                             "  Ask for them with MPI_Abi_get_fortran_info.");
}

static int check_booleans(int logical_size, const void *logical_true, const void *logical_false)
{
    if (logical_size < 1 || logical_size > LARGEST_LOGICAL || logical_size & (logical_size - 1))
        return fail(MPI_ERR_ARG, "logical_size is %d, but must be 1, 2, 4, 8 or 16", logical_size);
    int error = check_pointer(logical_true, "logical_true");
    return error ? error : check_pointer(logical_false, "logical_false");
}

int impl_abi_get_fortran_booleans(int logical_size, void *logical_true, void *logical_false,
                                  int *is_set)
{
    int error = check_booleans(logical_size, logical_true, logical_false);
    if (error)
        return error;
    memset(logical_false, 0, (size_t)logical_size);
    memset(logical_true, 0, (size_t)logical_size);
    *(char *)logical_true = 1; /* the low byte */
    *is_set = true;
    return MPI_SUCCESS;
}

int impl_abi_set_fortran_booleans(int logical_size, void *logical_true, void *logical_false)
{
    int error = check_booleans(logical_size, logical_true, logical_false);
    return error ? error
                 : fail(MPI_ERR_ABI, "the Fortran booleans are already set, to gfortran's 1 and 0");
}
