/* Subarrays and distributed arrays. Each dimension wraps the one that varies faster. */
#include "impl/datatype.h"
#include "lib/datatype/recipe.h"
#include "lib/object/checks.h"

#include <inttypes.h>

static int check_array_form(int ndims, int order)
{
    if (ndims < 0 || (ndims == 0 && !tolerates_habits()))
        return fail(MPI_ERR_DIMS, "ndims is %d, but must be positive", ndims);
    if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
        return fail(MPI_ERR_ARG, "order is %d, and not MPI_ORDER_C or MPI_ORDER_FORTRAN", order);
    return MPI_SUCCESS;
}

static int dimension_at_level(int level, int ndims, int order)
{
    return order == MPI_ORDER_FORTRAN ? level : ndims - 1 - level;
}

/* Replaces *type by a row of `length` of them, of which only the blocks hold data. */
static int wrap_in_row(struct dtype **type, const struct dtype_block *blocks, int64_t block_count,
                       int64_t length)
{
    struct dtype *inner = *type;
    struct shape shape = {blocks,          block_count,      .repeat = 1,
                          .resized = true, .extent = length, .in_extents = true};
    int error = datatype_report(dtype_create(shape, type));
    if (!error)
        dtype_release(inner);
    return error;
}

static int finish(int error, struct construction construction, struct dtype *type,
                  struct datatype **newtype)
{
    if (!error)
        return datatype_construct(construction, type, newtype);
    dtype_release(type);
    return error;
}

static int wrap_in_slice(struct dtype **type, int dimension, int64_t size, int64_t subsize,
                         int64_t start)
{
    if (size < 1 || subsize < 0 || start < 0 || subsize > size - start)
        return fail(MPI_ERR_ARG,
                    "the subarray does not lie inside the array\n"
                    "  In dimension %d it has %" PRId64 " elements from index %" PRId64
                    ", and the array has %" PRId64 ".",
                    dimension, subsize, start, size);
    return wrap_in_row(type, &(struct dtype_block){start, subsize, *type}, 1, size);
}

int impl_type_create_subarray(int ndims, struct numbers array_of_sizes,
                              struct numbers array_of_subsizes, struct numbers array_of_starts,
                              int order, struct datatype *oldtype, struct datatype **newtype)
{
    struct dtype *type = dtype_retain(oldtype->type);
    int error = check_array_form(ndims, order);
    for (int level = 0; level < ndims && !error; level++) {
        int i = dimension_at_level(level, ndims, order);
        error = wrap_in_slice(&type, i, number_at(array_of_sizes, i),
                              number_at(array_of_subsizes, i), number_at(array_of_starts, i));
    }
    struct argument arguments[] = {{INTEGERS, SCALAR(ndims), 1},
                                   {unless_large(INTEGERS), array_of_sizes, ndims},
                                   {unless_large(INTEGERS), array_of_subsizes, ndims},
                                   {unless_large(INTEGERS), array_of_starts, ndims},
                                   {INTEGERS, SCALAR(order), 1}};
    struct construction construction = {MPI_COMBINER_SUBARRAY, arguments, ARRAY_LENGTH(arguments),
                                        &oldtype, 1};
    return finish(error, construction, type, newtype);
}

/* One dimension of a distributed array. */
struct distribution {
    int dimension;
    int64_t length;
    int kind, argument;
    int processes, coordinate;
};

/* Every distribution deals blocks of some length to the processes in turn. */
static int find_block_length(const struct distribution *deal, int64_t *block)
{
    if (deal->length < 1)
        return fail(MPI_ERR_ARG, "array_of_gsizes[%d] is %" PRId64 ", but must be positive",
                    deal->dimension, deal->length);
    int64_t even_share = (deal->length - 1) / deal->processes + 1;
    bool is_default = deal->argument == MPI_DISTRIBUTE_DFLT_DARG;
    int64_t least = 1;
    if (deal->kind == MPI_DISTRIBUTE_NONE) {
        *block = deal->length;
        return MPI_SUCCESS;
    }
    if (deal->kind == MPI_DISTRIBUTE_BLOCK)
        least = even_share;
    else if (deal->kind != MPI_DISTRIBUTE_CYCLIC)
        return fail(MPI_ERR_ARG,
                    "array_of_distribs[%d] is %d, which is no MPI_DISTRIBUTE_ constant",
                    deal->dimension, deal->kind);
    *block = is_default ? least : deal->argument;
    if (*block < least)
        return fail(MPI_ERR_ARG, "array_of_dargs[%d] is %d, but must be at least %" PRId64,
                    deal->dimension, deal->argument, least);
    return MPI_SUCCESS;
}

static int wrap_in_share(struct dtype **type, const struct distribution *deal)
{
    int64_t block;
    int error = find_block_length(deal, &block);
    if (error)
        return error;
    int64_t whole_blocks = deal->length / block;
    bool gets_remainder = whole_blocks % deal->processes == deal->coordinate;
    int64_t rounds =
        whole_blocks / deal->processes + (deal->coordinate < whole_blocks % deal->processes);

    struct dtype *dealt;
    struct shape shape = {&(struct dtype_block){0, block, *type}, 1, rounds,
                          rounds > 1 ? block * deal->processes : 0, .in_extents = true};
    error = datatype_report(dtype_create(shape, &dealt));
    if (error)
        return error;
    struct dtype_block blocks[] = {
        {rounds > 0 ? deal->coordinate * block : 0, 1, dealt},
        {whole_blocks * block, gets_remainder ? deal->length % block : 0, *type}};
    error = wrap_in_row(type, blocks, 2, deal->length);
    dtype_release(dealt);
    return error;
}

static int check_grid(int size, int rank, int ndims, const int *psizes)
{
    int64_t product = 1;
    for (int i = 0; i < ndims && product <= size; i++) {
        if (psizes[i] < 1)
            return fail(MPI_ERR_ARG, "array_of_psizes[%d] is %d, but must be positive", i,
                        psizes[i]);
        product *= psizes[i];
    }
    if (product != size)
        return fail(MPI_ERR_ARG, "the product of array_of_psizes is not size, which is %d", size);
    if (rank < 0 || rank >= size)
        return fail(MPI_ERR_RANK, "rank is %d, but the grid has ranks 0 to %d", rank, size - 1);
    return MPI_SUCCESS;
}

/* The grid of processes is in row-major order, whatever the array's. */
static int grid_coordinate(int rank, int ndims, const int *psizes, int dimension)
{
    for (int i = ndims - 1; i > dimension; i--)
        rank /= psizes[i];
    return rank % psizes[dimension];
}

int impl_type_create_darray(int size, int rank, int ndims, struct numbers array_of_gsizes,
                            const int array_of_distribs[], const int array_of_dargs[],
                            const int array_of_psizes[], int order, struct datatype *oldtype,
                            struct datatype **newtype)
{
    struct dtype *type = dtype_retain(oldtype->type);
    int error = check_array_form(ndims, order);
    if (!error)
        error = check_grid(size, rank, ndims, array_of_psizes);
    for (int level = 0; level < ndims && !error; level++) {
        int i = dimension_at_level(level, ndims, order);
        struct distribution deal = {.dimension = i,
                                    .length = number_at(array_of_gsizes, i),
                                    .kind = array_of_distribs[i],
                                    .argument = array_of_dargs[i],
                                    .processes = array_of_psizes[i],
                                    .coordinate = grid_coordinate(rank, ndims, array_of_psizes, i)};
        error = wrap_in_share(&type, &deal);
    }
    struct argument arguments[] = {{INTEGERS, SCALAR(size), 1},
                                   {INTEGERS, SCALAR(rank), 1},
                                   {INTEGERS, SCALAR(ndims), 1},
                                   {unless_large(INTEGERS), array_of_gsizes, ndims},
                                   {INTEGERS, INT_ARRAY(array_of_distribs), ndims},
                                   {INTEGERS, INT_ARRAY(array_of_dargs), ndims},
                                   {INTEGERS, INT_ARRAY(array_of_psizes), ndims},
                                   {INTEGERS, SCALAR(order), 1}};
    struct construction construction = {MPI_COMBINER_DARRAY, arguments, ARRAY_LENGTH(arguments),
                                        &oldtype, 1};
    return finish(error, construction, type, newtype);
}
