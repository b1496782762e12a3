/* The named datatypes, which lib/api/constants.txt describes. Fortran's have the sizes of
 * gfortran's default kinds. */
#include "impl/datatype.h"
#include "lib/datatype/datatype.h"
#include "lib/object/checks.h"

#include <limits.h>

_Static_assert(sizeof(long) == 8 && sizeof(wchar_t) == 4, "the table's formats are those of LP64");

#define FORMAT_CHAR (CHAR_MIN < 0 ? FORMAT_INT8 : FORMAT_UINT8)

#define BASIC_ROW(handle, family, format, external32_bytes)                                        \
    {handle, #handle, FAMILY_##family, FORMAT_##format, external32_bytes},
#define PAIR_ROW(handle, value, index) {handle, value, index, #handle},

static const struct {
    MPI_Datatype handle;
    const char *name;
    uint8_t family, format, external32_bytes;
} basic_rows[] = {EACH_BASIC_TYPE(BASIC_ROW)};

static const struct {
    MPI_Datatype handle, value, index;
    const char *name;
} pair_rows[] = {EACH_PAIR_TYPE(PAIR_ROW)};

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

/* Only the named pairs exist, as in other MPIs: mpi4py, for one, cannot handle any others. */
int impl_type_get_value_index(struct datatype *value_type, struct datatype *index_type,
                              struct datatype **pair_type)
{
    bool are_named = !value_type->recipe && !index_type->recipe;
    for (size_t i = 0; are_named && !*pair_type && i < ARRAY_LENGTH(pairs); i++)
        if (pairs[i].map.blocks[0].type == value_type->type &&
            pairs[i].map.blocks[1].type == index_type->type)
            *pair_type = &pairs[i].datatype;
    return MPI_SUCCESS;
}
