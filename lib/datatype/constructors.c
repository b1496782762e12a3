/* The constructors that make one level: vectors, lists of blocks and resized types. */
#include "impl/datatype.h"
#include "lib/datatype/recipe.h"
#include "lib/object/checks.h"

#include <inttypes.h>
#include <stdlib.h>

static int construct(struct construction construction, struct shape shape,
                     struct datatype **newtype)
{
    struct dtype *type;
    int error = datatype_report(dtype_create(shape, &type));
    return error ? error : datatype_construct(construction, type, newtype);
}

int impl_type_contiguous(int64_t count, struct datatype *oldtype, struct datatype **newtype)
{
    struct argument argument = {unless_large(INTEGERS), SCALAR(count), 1};
    struct dtype_block block = {0, count, oldtype->type};
    return construct((struct construction){MPI_COMBINER_CONTIGUOUS, &argument, 1, &oldtype, 1},
                     (struct shape){&block, 1, .repeat = 1}, newtype);
}

int impl_type_create_resized(struct datatype *oldtype, int64_t lb, int64_t extent,
                             struct datatype **newtype)
{
    struct argument arguments[] = {{unless_large(ADDRESSES), SCALAR(lb), 1},
                                   {unless_large(ADDRESSES), SCALAR(extent), 1}};
    struct dtype_block block = {0, 1, oldtype->type};
    struct shape shape = {&block, 1, .repeat = 1, .resized = true, .lb = lb, .extent = extent};
    int error = construct((struct construction){MPI_COMBINER_RESIZED, arguments, 2, &oldtype, 1},
                          shape, newtype);
    if (!error && oldtype->committed && tolerates_openmpi_habits())
        error = impl_type_commit(newtype);
    return error;
}

static bool counts_in_extents(int combiner)
{
    return combiner == MPI_COMBINER_VECTOR || combiner == MPI_COMBINER_INDEXED ||
           combiner == MPI_COMBINER_INDEXED_BLOCK;
}

static enum section section_of_distances(int combiner)
{
    return unless_large(counts_in_extents(combiner) ? INTEGERS : ADDRESSES);
}

static int construct_vector(int combiner, int64_t count, int64_t blocklength, int64_t stride,
                            struct datatype *oldtype, struct datatype **newtype)
{
    if (blocklength < 0)
        return reject_negative(MPI_ERR_ARG, blocklength, "blocklength");
    struct argument arguments[] = {{unless_large(INTEGERS), SCALAR(count), 1},
                                   {unless_large(INTEGERS), SCALAR(blocklength), 1},
                                   {section_of_distances(combiner), SCALAR(stride), 1}};
    struct dtype_block block = {0, blocklength, oldtype->type};
    struct shape shape = {&block, 1, count, stride, .in_extents = counts_in_extents(combiner)};
    return construct((struct construction){combiner, arguments, 3, &oldtype, 1}, shape, newtype);
}

int impl_type_vector(int64_t count, int64_t blocklength, int64_t stride, struct datatype *oldtype,
                     struct datatype **newtype)
{
    return construct_vector(MPI_COMBINER_VECTOR, count, blocklength, stride, oldtype, newtype);
}

int impl_type_create_hvector(int64_t count, int64_t blocklength, int64_t stride,
                             struct datatype *oldtype, struct datatype **newtype)
{
    return construct_vector(MPI_COMBINER_HVECTOR, count, blocklength, stride, oldtype, newtype);
}

static int check_blocklengths(struct numbers lengths, int64_t count, bool is_shared)
{
    for (int64_t i = 0; i < count; i++) {
        int64_t length = number_at(lengths, i);
        if (length < 0 && is_shared)
            return reject_negative(MPI_ERR_ARG, length, "blocklength");
        if (length < 0)
            return fail(MPI_ERR_ARG,
                        "array_of_blocklengths[%" PRId64 "] is %" PRId64
                        ", but must not be negative",
                        i, length);
    }
    return MPI_SUCCESS;
}

/* Only a struct has a part for each block, and the _BLOCK combiners have one length for all. */
static int construct_list(int combiner, int64_t count, struct numbers lengths,
                          struct numbers displacements, struct datatype *const *parts,
                          struct datatype **newtype)
{
    bool shares_part = combiner != MPI_COMBINER_STRUCT;
    bool shares_length =
        combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
    int error = check_blocklengths(lengths, shares_length ? 1 : count, shares_length);
    if (error)
        return error;
    struct dtype_block *blocks = calloc((size_t)count + 1, sizeof *blocks);
    if (!blocks)
        return datatype_report(DTYPE_NO_MEMORY);
    for (int64_t i = 0; i < count; i++)
        blocks[i] = (struct dtype_block){number_at(displacements, i),
                                         number_at(lengths, shares_length ? 0 : i),
                                         parts[shares_part ? 0 : i]->type};

    struct argument arguments[] = {{unless_large(INTEGERS), SCALAR(count), 1},
                                   {unless_large(INTEGERS), lengths, shares_length ? 1 : count},
                                   {section_of_distances(combiner), displacements, count}};
    struct shape shape = {blocks, count, .repeat = 1, .in_extents = counts_in_extents(combiner)};
    error = construct((struct construction){combiner, arguments, 3, parts, shares_part ? 1 : count},
                      shape, newtype);
    free(blocks);
    return error;
}

int impl_type_indexed(int64_t count, struct numbers array_of_blocklengths,
                      struct numbers array_of_displacements, struct datatype *oldtype,
                      struct datatype **newtype)
{
    return construct_list(MPI_COMBINER_INDEXED, count, array_of_blocklengths,
                          array_of_displacements, &oldtype, newtype);
}

int impl_type_create_hindexed(int64_t count, struct numbers array_of_blocklengths,
                              struct numbers array_of_displacements, struct datatype *oldtype,
                              struct datatype **newtype)
{
    return construct_list(MPI_COMBINER_HINDEXED, count, array_of_blocklengths,
                          array_of_displacements, &oldtype, newtype);
}

int impl_type_create_indexed_block(int64_t count, int64_t blocklength,
                                   struct numbers array_of_displacements, struct datatype *oldtype,
                                   struct datatype **newtype)
{
    return construct_list(MPI_COMBINER_INDEXED_BLOCK, count, SCALAR(blocklength),
                          array_of_displacements, &oldtype, newtype);
}

int impl_type_create_hindexed_block(int64_t count, int64_t blocklength,
                                    struct numbers array_of_displacements, struct datatype *oldtype,
                                    struct datatype **newtype)
{
    return construct_list(MPI_COMBINER_HINDEXED_BLOCK, count, SCALAR(blocklength),
                          array_of_displacements, &oldtype, newtype);
}

static int find_part(const MPI_Datatype *handles, int64_t index, struct datatype **part)
{
    *part = datatype_from_handle(handles[index]);
    if (*part)
        return MPI_SUCCESS;
    char *name = format_string("array_of_types[%" PRId64 "]", index);
    int error = reject_handle(OBJECT_DATATYPE, HANDLE_BITS(handles[index]), name);
    free(name);
    return error;
}

int impl_type_create_struct(int64_t count, struct numbers array_of_blocklengths,
                            struct numbers array_of_displacements,
                            const MPI_Datatype array_of_types[], struct datatype **newtype)
{
    struct datatype **parts = calloc((size_t)count + 1, sizeof *parts);
    if (!parts)
        return datatype_report(DTYPE_NO_MEMORY);
    int error = MPI_SUCCESS;
    for (int64_t i = 0; i < count && !error; i++)
        error = find_part(array_of_types, i, &parts[i]);
    if (!error)
        error = construct_list(MPI_COMBINER_STRUCT, count, array_of_blocklengths,
                               array_of_displacements, parts, newtype);
    free(parts);
    return error;
}
