/* Predefined datatypes that are found by their properties. Those with no name are made on the
 * first request, and kept for good. */
#include "impl/datatype.h"
#include "lib/datatype/recipe.h"
#include "shm/base/map.h"

#include <stdlib.h>

/* gfortran's kinds, in the order in which SELECTED_REAL_KIND and SELECTED_INT_KIND try them. */
static const struct real_kind {
    int precision, range;
    MPI_Datatype real, complex_number;
} real_kinds[] = {
    {6, 37, MPI_REAL4, MPI_COMPLEX8},
    {15, 307, MPI_REAL8, MPI_COMPLEX16},
#if LDBL_MANT_DIG == 64
    {18, 4931, MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX},
#endif
    {33, 4931, MPI_REAL16, MPI_COMPLEX32},
};

static const struct {
    int range;
    MPI_Datatype integer;
} integer_kinds[] = {
    {2, MPI_INTEGER1},  {4, MPI_INTEGER2},   {9, MPI_INTEGER4},
    {18, MPI_INTEGER8}, {38, MPI_INTEGER16},
};

struct kept_datatype {
    struct map_node node;
    struct datatype *datatype;
};

static int select_f90(int combiner, int p, int r, MPI_Datatype basic, struct datatype **newtype)
{
    static struct map integers, reals, complex_numbers;
    bool is_integer = combiner == MPI_COMBINER_F90_INTEGER;
    struct map *map = is_integer                          ? &integers
                      : combiner == MPI_COMBINER_F90_REAL ? &reals
                                                          : &complex_numbers;
    struct map_key key = number_key((uint64_t)(uint32_t)p << 32 | (uint32_t)r);
    struct kept_datatype *kept = MAP_ITEM(map_find(map, key), struct kept_datatype, node);
    if (kept) {
        *newtype = kept->datatype;
        return MPI_SUCCESS;
    }
    struct argument arguments[] = {{INTEGERS, SCALAR(p), !is_integer}, {INTEGERS, SCALAR(r), 1}};
    int error = datatype_construct((struct construction){combiner, arguments, 2, NULL, 0},
                                   dtype_retain(datatype_from_handle(basic)->type), newtype);
    if (error)
        return error;
    (*newtype)->committed = (*newtype)->object.predefined = true;
    kept = allocate(sizeof *kept);
    kept->datatype = *newtype;
    map_insert(map, &kept->node, key);
    return MPI_SUCCESS;
}

static int select_f90_real(int combiner, int p, int r, struct datatype **newtype)
{
    if (p == MPI_UNDEFINED && r == MPI_UNDEFINED)
        return fail(MPI_ERR_ARG, "p and r are both MPI_UNDEFINED");
    for (size_t i = 0; i < ARRAY_LENGTH(real_kinds); i++) {
        const struct real_kind *kind = &real_kinds[i];
        MPI_Datatype basic = combiner == MPI_COMBINER_F90_REAL ? kind->real : kind->complex_number;
        if (p <= kind->precision && r <= kind->range)
            return select_f90(combiner, p, r, basic, newtype);
    }
    return fail(MPI_ERR_ARG, "no kind of REAL has precision %d and range %d", p, r);
}

int impl_type_create_f90_real(int p, int r, struct datatype **newtype)
{
    return select_f90_real(MPI_COMBINER_F90_REAL, p, r, newtype);
}

int impl_type_create_f90_complex(int p, int r, struct datatype **newtype)
{
    return select_f90_real(MPI_COMBINER_F90_COMPLEX, p, r, newtype);
}

int impl_type_create_f90_integer(int r, struct datatype **newtype)
{
    for (size_t i = 0; i < ARRAY_LENGTH(integer_kinds); i++)
        if (r <= integer_kinds[i].range)
            return select_f90(MPI_COMBINER_F90_INTEGER, 0, r, integer_kinds[i].integer, newtype);
    return fail(MPI_ERR_ARG, "no kind of INTEGER has range %d", r);
}

int impl_type_match_size(int typeclass, int size, struct datatype **datatype)
{
    static const struct {
        int typeclass;
        MPI_Datatype candidates[5];
    } classes[] = {
        {MPI_TYPECLASS_INTEGER,
         {MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_INTEGER16}},
        {MPI_TYPECLASS_REAL, {MPI_REAL2, MPI_REAL4, MPI_REAL8, MPI_REAL16, MPI_DATATYPE_NULL}},
        {MPI_TYPECLASS_COMPLEX,
         {MPI_COMPLEX4, MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32, MPI_DATATYPE_NULL}},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(classes); i++) {
        if (classes[i].typeclass != typeclass)
            continue;
        for (size_t j = 0; j < ARRAY_LENGTH(classes[i].candidates); j++) {
            *datatype = datatype_from_handle(classes[i].candidates[j]);
            if (*datatype && (*datatype)->type->size == size)
                return MPI_SUCCESS;
        }
        *datatype = NULL;
        return fail(MPI_ERR_ARG, "no type of this class has %d bytes", size);
    }
    return fail(MPI_ERR_ARG, "typeclass is %d, which is no MPI_TYPECLASS_ constant", typeclass);
}
