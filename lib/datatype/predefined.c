/* The named datatypes. Fortran's have the sizes of gfortran's default kinds. */
#include "lib/datatype/datatype.h"
#include "lib/object/checks.h"

#include <limits.h>

_Static_assert(sizeof(long) == 8 && sizeof(wchar_t) == 4, "the formats below are those of LP64");

#define FORMAT_CHAR (CHAR_MIN < 0 ? FORMAT_INT8 : FORMAT_UINT8)

/* X(handle, family, format, bytes in external32) */
#define BASIC_TYPES(X)                                                                             \
    X(MPI_PACKED, TEXT, UINT8, 1)                                                                  \
    X(MPI_WCHAR, TEXT, UINT32, 2)                                                                  \
    X(MPI_CHARACTER, TEXT, UINT8, 1)                                                               \
    X(MPI_CHAR, INTEGER, CHAR, 1)                                                                  \
    X(MPI_SIGNED_CHAR, INTEGER, INT8, 1)                                                           \
    X(MPI_UNSIGNED_CHAR, INTEGER, UINT8, 1)                                                        \
    X(MPI_SHORT, INTEGER, INT16, 2)                                                                \
    X(MPI_UNSIGNED_SHORT, INTEGER, UINT16, 2)                                                      \
    X(MPI_INT, INTEGER, INT32, 4)                                                                  \
    X(MPI_UNSIGNED, INTEGER, UINT32, 4)                                                            \
    X(MPI_LONG, INTEGER, INT64, 4)                                                                 \
    X(MPI_UNSIGNED_LONG, INTEGER, UINT64, 4)                                                       \
    X(MPI_LONG_LONG_INT, INTEGER, INT64, 8)                                                        \
    X(MPI_UNSIGNED_LONG_LONG, INTEGER, UINT64, 8)                                                  \
    X(MPI_INT8_T, INTEGER, INT8, 1)                                                                \
    X(MPI_INT16_T, INTEGER, INT16, 2)                                                              \
    X(MPI_INT32_T, INTEGER, INT32, 4)                                                              \
    X(MPI_INT64_T, INTEGER, INT64, 8)                                                              \
    X(MPI_UINT8_T, INTEGER, UINT8, 1)                                                              \
    X(MPI_UINT16_T, INTEGER, UINT16, 2)                                                            \
    X(MPI_UINT32_T, INTEGER, UINT32, 4)                                                            \
    X(MPI_UINT64_T, INTEGER, UINT64, 8)                                                            \
    X(MPI_AINT, INTEGER, INT64, 8)                                                                 \
    X(MPI_COUNT, INTEGER, INT64, 8)                                                                \
    X(MPI_OFFSET, INTEGER, INT64, 8)                                                               \
    X(MPI_INTEGER, INTEGER, INT32, 4)                                                              \
    X(MPI_INTEGER1, INTEGER, INT8, 1)                                                              \
    X(MPI_INTEGER2, INTEGER, INT16, 2)                                                             \
    X(MPI_INTEGER4, INTEGER, INT32, 4)                                                             \
    X(MPI_INTEGER8, INTEGER, INT64, 8)                                                             \
    X(MPI_INTEGER16, INTEGER, INT128, 16)                                                          \
    X(MPI_C_BOOL, LOGICAL, UINT8, 1)                                                               \
    X(MPI_CXX_BOOL, LOGICAL, UINT8, 1)                                                             \
    X(MPI_LOGICAL, LOGICAL, INT32, 4)                                                              \
    X(MPI_LOGICAL1, LOGICAL, INT8, 1)                                                              \
    X(MPI_LOGICAL2, LOGICAL, INT16, 2)                                                             \
    X(MPI_LOGICAL4, LOGICAL, INT32, 4)                                                             \
    X(MPI_LOGICAL8, LOGICAL, INT64, 8)                                                             \
    X(MPI_LOGICAL16, LOGICAL, INT128, 16)                                                          \
    X(MPI_FLOAT, REAL, FLOAT, 4)                                                                   \
    X(MPI_DOUBLE, REAL, DOUBLE, 8)                                                                 \
    X(MPI_LONG_DOUBLE, REAL, LONG_DOUBLE, 16)                                                      \
    X(MPI_REAL, REAL, FLOAT, 4)                                                                    \
    X(MPI_DOUBLE_PRECISION, REAL, DOUBLE, 8)                                                       \
    X(MPI_REAL2, REAL, HALF, 2)                                                                    \
    X(MPI_REAL4, REAL, FLOAT, 4)                                                                   \
    X(MPI_REAL8, REAL, DOUBLE, 8)                                                                  \
    X(MPI_REAL16, REAL, QUAD, 16)                                                                  \
    X(MPI_C_COMPLEX, COMPLEX, FLOAT, 8)                                                            \
    X(MPI_C_DOUBLE_COMPLEX, COMPLEX, DOUBLE, 16)                                                   \
    X(MPI_C_LONG_DOUBLE_COMPLEX, COMPLEX, LONG_DOUBLE, 32)                                         \
    X(MPI_CXX_FLOAT_COMPLEX, COMPLEX, FLOAT, 8)                                                    \
    X(MPI_CXX_DOUBLE_COMPLEX, COMPLEX, DOUBLE, 16)                                                 \
    X(MPI_CXX_LONG_DOUBLE_COMPLEX, COMPLEX, LONG_DOUBLE, 32)                                       \
    X(MPI_COMPLEX, COMPLEX, FLOAT, 8)                                                              \
    X(MPI_DOUBLE_COMPLEX, COMPLEX, DOUBLE, 16)                                                     \
    X(MPI_COMPLEX4, COMPLEX, HALF, 4)                                                              \
    X(MPI_COMPLEX8, COMPLEX, FLOAT, 8)                                                             \
    X(MPI_COMPLEX16, COMPLEX, DOUBLE, 16)                                                          \
    X(MPI_COMPLEX32, COMPLEX, QUAD, 32)                                                            \
    X(MPI_LB, NONE, NONE, 0)                                                                       \
    X(MPI_UB, NONE, NONE, 0)

#if defined(RINGMPI_OPENMPI_ABI)
#define EXTENSION_TYPES(X)                                                                         \
    X(MPIX_C_FLOAT16, REAL, HALF, 2)                                                               \
    X(MPIX_C_SHORT_FLOAT_COMPLEX, COMPLEX, HALF, 4)                                                \
    X(MPIX_CXX_SHORT_FLOAT_COMPLEX, COMPLEX, HALF, 4)
#elif defined(RINGMPI_MPICH_ABI)
#define EXTENSION_TYPES(X) X(MPIX_C_FLOAT16, REAL, HALF, 2)
#else
#define EXTENSION_TYPES(X)
#endif

#define BASIC_ROW(handle, family, format, external32_bytes)                                        \
    {handle, #handle, FAMILY_##family, FORMAT_##format, external32_bytes},

static const struct {
    MPI_Datatype handle;
    const char *name;
    uint8_t family, format, external32_bytes;
} basic_rows[] = {BASIC_TYPES(BASIC_ROW) EXTENSION_TYPES(BASIC_ROW)};

static const struct {
    MPI_Datatype handle, value, index;
    const char *name;
} pair_rows[] = {
    {MPI_FLOAT_INT, MPI_FLOAT, MPI_INT, "MPI_FLOAT_INT"},
    {MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT, "MPI_DOUBLE_INT"},
    {MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT, "MPI_LONG_DOUBLE_INT"},
    {MPI_SHORT_INT, MPI_SHORT, MPI_INT, "MPI_SHORT_INT"},
    {MPI_2INT, MPI_INT, MPI_INT, "MPI_2INT"},
    {MPI_LONG_INT, MPI_LONG, MPI_INT, "MPI_LONG_INT"},
    {MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER, "MPI_2INTEGER"},
    {MPI_2REAL, MPI_REAL, MPI_REAL, "MPI_2REAL"},
    {MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, "MPI_2DOUBLE_PRECISION"},
#ifdef RINGMPI_OPENMPI_ABI
    {MPI_2COMPLEX, MPI_COMPLEX, MPI_COMPLEX, "MPI_2COMPLEX"},
    {MPI_2DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, "MPI_2DOUBLE_COMPLEX"},
#endif
};

static struct datatype byte;

static struct basic_datatype {
    struct datatype datatype;
    struct dtype type;
} basics[ARRAY_LENGTH(basic_rows)];

static struct {
    struct datatype datatype;
    struct pair_dtype map;
} pairs[ARRAY_LENGTH(pair_rows)];

static void predefine(struct datatype *datatype, struct dtype *type, MPI_Datatype handle)
{
    *datatype = (struct datatype){.type = type, .committed = true};
    object_predefine(&datatype->object, OBJECT_DATATYPE, HANDLE_BITS(handle));
}

void datatypes_predefine(void)
{
    dtype_init_byte();
    predefine(&byte, &dtype_byte, MPI_BYTE);
    for (size_t i = 0; i < ARRAY_LENGTH(basics); i++) {
        dtype_init_basic(&basics[i].type, basic_rows[i].name, basic_rows[i].family,
                         basic_rows[i].format, basic_rows[i].external32_bytes);
        predefine(&basics[i].datatype, &basics[i].type, basic_rows[i].handle);
    }
    datatype_from_handle(MPI_PACKED)->type->holds_packed = true;
    datatype_from_handle(MPI_LB)->type->has_lb = true;
    datatype_from_handle(MPI_UB)->type->has_ub = true;
    /* Open MPI does arithmetic on these. */
    if (IS_OPENMPI_ABI) {
        dtype_byte.element.family = FAMILY_INTEGER;
        datatype_from_handle(MPI_CHARACTER)->type->element.family = FAMILY_INTEGER;
    }

    for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++) {
        dtype_init_pair(&pairs[i].map, pair_rows[i].name,
                        datatype_from_handle(pair_rows[i].value)->type,
                        datatype_from_handle(pair_rows[i].index)->type);
        predefine(&pairs[i].datatype, &pairs[i].map.type, pair_rows[i].handle);
    }
}

struct datatype *datatype_of_basic(const struct dtype *basic)
{
    if (basic == &dtype_byte)
        return &byte;
    return &CONTAINER_OF(basic, struct basic_datatype, type)->datatype;
}

struct datatype *named_pair_of(const struct dtype *value, const struct dtype *index)
{
    for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++)
        if (pairs[i].map.blocks[0].type == value && pairs[i].map.blocks[1].type == index)
            return &pairs[i].datatype;
    return NULL;
}
