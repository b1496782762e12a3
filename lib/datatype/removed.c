/* The datatype calls of MPI 1, which MPI 3 removed and textbooks still teach. */
#include "impl/datatype.h"
#include "lib/datatype/recipe.h"

#define AINT_ARRAY(array) ((struct numbers){(array), sizeof(MPI_Aint)})

int impl_address(void *location, MPI_Aint *address)
{
    return impl_get_address(location, address);
}

int impl_type_extent(struct datatype *datatype, MPI_Aint *extent)
{
    *extent = datatype->type->extent;
    return MPI_SUCCESS;
}

int impl_type_lb(struct datatype *datatype, MPI_Aint *displacement)
{
    *displacement = datatype->type->lb;
    return MPI_SUCCESS;
}

int impl_type_ub(struct datatype *datatype, MPI_Aint *displacement)
{
    *displacement = datatype->type->lb + datatype->type->extent;
    return MPI_SUCCESS;
}

int impl_type_hvector(int count, int blocklength, MPI_Aint stride, struct datatype *oldtype,
                      struct datatype **newtype)
{
    return impl_type_create_hvector(count, blocklength, stride, oldtype, newtype);
}

int impl_type_hindexed(int count, int array_of_blocklengths[], MPI_Aint array_of_displacements[],
                       struct datatype *oldtype, struct datatype **newtype)
{
    return impl_type_create_hindexed(count, INT_ARRAY(array_of_blocklengths),
                                     AINT_ARRAY(array_of_displacements), oldtype, newtype);
}

int impl_type_struct(int count, int array_of_blocklengths[], MPI_Aint array_of_displacements[],
                     MPI_Datatype array_of_types[], struct datatype **newtype)
{
    return impl_type_create_struct(count, INT_ARRAY(array_of_blocklengths),
                                   AINT_ARRAY(array_of_displacements), array_of_types, newtype);
}
