/* Cartesian grids, numbered in row-major order. */
#include "impl/topology.h"
#include "lib/construct/create.h"
#include "lib/topology/common.h"

#include <stdlib.h>

/* The difference in rank between neighbours in a dimension. */
static int stride_of(const struct topology *grid, int dimension)
{
    int stride = 1;
    for (int later = dimension + 1; later < grid->cart.ndims; later++)
        stride *= grid->cart.dims[later];
    return stride;
}

static int coordinate_of(const struct topology *grid, int rank, int dimension)
{
    return rank / stride_of(grid, dimension) % grid->cart.dims[dimension];
}

/* Brings a coordinate into range, or gives MPI_PROC_NULL past the end of an open dimension. */
static int wrap(const struct topology *grid, int dimension, int64_t coordinate)
{
    int length = grid->cart.dims[dimension];
    if (grid->cart.periods[dimension])
        return (int)((coordinate % length + length) % length);
    return coordinate >= 0 && coordinate < length ? (int)coordinate : MPI_PROC_NULL;
}

static int shifted(const struct topology *grid, int rank, int dimension, int64_t distance)
{
    int from = coordinate_of(grid, rank, dimension);
    int to = wrap(grid, dimension, from + distance);
    return to == MPI_PROC_NULL ? MPI_PROC_NULL : rank + (to - from) * stride_of(grid, dimension);
}

/* Keeps the dimensions for which `kept` is true, or all if it is NULL. */
static struct topology *grid_create(int ndims, const int *dims, const int *periods, const int *kept)
{
    struct topology *grid = topology_create(MPI_CART);
    grid->cart.dims = ints_allocate(ndims);
    grid->cart.periods = ints_allocate(ndims);
    for (int dimension = 0; dimension < ndims; dimension++) {
        if (kept && !kept[dimension])
            continue;
        grid->cart.dims[grid->cart.ndims] = dims[dimension];
        grid->cart.periods[grid->cart.ndims++] = periods[dimension];
    }
    return grid;
}

static void find_neighbours(struct topology *grid, int rank)
{
    int count = 2 * grid->cart.ndims;
    int *ranks = ints_allocate(count);
    for (int i = 0; i < count; i++)
        ranks[i] = shifted(grid, rank, i / 2, i % 2 ? 1 : -1);
    grid->in = (struct neighbours){count, ranks, NULL};
    grid->out = (struct neighbours){count, ints_copy(ranks, count), NULL};
}

static int count_cells(const struct comm *comm, int ndims, const int *dims, int *cell_count)
{
    *cell_count = 1;
    if (ndims < 0)
        return reject_negative(MPI_ERR_DIMS, ndims, "ndims");
    for (int dimension = 0; dimension < ndims; dimension++) {
        if (dims[dimension] <= 0)
            return fail(MPI_ERR_DIMS,
                        "dims[%d] is %d, but must be positive\n"
                        "  MPI_Dims_create can choose the sizes for you.",
                        dimension, dims[dimension]);
        if (dims[dimension] > comm->size / *cell_count)
            return fail(MPI_ERR_ARG,
                        "the grid has more cells than the communicator's %d ranks\n"
                        "  Start more ranks, or let MPI_Dims_create choose the sizes.",
                        comm->size);
        *cell_count *= dims[dimension];
    }
    return MPI_SUCCESS;
}

int impl_cart_create(struct comm *comm_old, int ndims, const int *dims, const int *periods,
                     struct comm **comm_cart)
{
    int size;
    int error = count_cells(comm_old, ndims, dims, &size);
    if (error)
        return error;
    struct topology *grid = NULL;
    if (comm_old->rank < size) {
        grid = grid_create(ndims, dims, periods, NULL);
        find_neighbours(grid, comm_old->rank);
    }
    *comm_cart = comm_with_topology(comm_old, size, grid);
    return MPI_SUCCESS;
}

int impl_cart_map(struct comm *comm, int ndims, const int *dims, int *newrank)
{
    int size;
    int error = count_cells(comm, ndims, dims, &size);
    if (!error)
        *newrank = comm->rank < size ? comm->rank : MPI_UNDEFINED;
    return error;
}

/* The lowest rank of the subgrid that `rank` is in. */
static int subgrid_origin(const struct topology *grid, int rank, const int *remain_dims)
{
    int origin = rank;
    for (int dimension = 0; dimension < grid->cart.ndims; dimension++)
        if (remain_dims[dimension])
            origin -= coordinate_of(grid, rank, dimension) * stride_of(grid, dimension);
    return origin;
}

int impl_cart_sub(struct comm *comm, const int *remain_dims, struct comm **newcomm)
{
    const struct topology *grid = comm->topology;
    int error = check_array(remain_dims, grid->cart.ndims, "remain_dims");
    if (error)
        return error;

    comm_await_members(comm);
    int origin = subgrid_origin(grid, comm->rank, remain_dims);
    struct peer **members = allocate((size_t)comm->size * sizeof(struct peer *));
    int size = 0;
    for (int rank = origin; rank < comm->size; rank++)
        if (subgrid_origin(grid, rank, remain_dims) == origin)
            members[size++] = comm->peers[rank];
    struct group *group = group_create(members, size, comm->session);
    free(members);

    struct comm *part =
        comm_create(context_derive(comm_next_context(comm), (uint64_t)origin), group, NULL);
    object_release(&group->object);
    part->topology =
        grid_create(grid->cart.ndims, grid->cart.dims, grid->cart.periods, remain_dims);
    find_neighbours(part->topology, part->rank);
    *newcomm = comm_publish(part, comm);
    return MPI_SUCCESS;
}

int impl_cartdim_get(struct comm *comm, int *ndims)
{
    *ndims = comm->topology->cart.ndims;
    return MPI_SUCCESS;
}

static int check_room(const struct topology *grid, int maxdims)
{
    if (maxdims >= grid->cart.ndims)
        return MPI_SUCCESS;
    return fail(MPI_ERR_ARG, "maxdims is %d, and the grid has %d dimensions", maxdims,
                grid->cart.ndims);
}

int impl_cart_coords(struct comm *comm, int rank, int maxdims, int *coords)
{
    const struct topology *grid = comm->topology;
    if (rank < 0 || rank >= comm->size)
        return reject_rank(MPI_ERR_RANK, comm, rank, "rank");
    int error = check_room(grid, maxdims);
    if (error)
        return error;
    for (int dimension = 0; dimension < grid->cart.ndims; dimension++)
        coords[dimension] = coordinate_of(grid, rank, dimension);
    return MPI_SUCCESS;
}

int impl_cart_get(struct comm *comm, int maxdims, int *dims, int *periods, int *coords)
{
    const struct topology *grid = comm->topology;
    int error = maxdims < 0 || !tolerates_habits() ? check_room(grid, maxdims) : MPI_SUCCESS;
    if (error)
        return error;
    for (int dimension = 0; dimension < min64(maxdims, grid->cart.ndims); dimension++)
        coords[dimension] = coordinate_of(grid, comm->rank, dimension);
    ints_copy_out(dims, maxdims, grid->cart.dims, grid->cart.ndims);
    ints_copy_out(periods, maxdims, grid->cart.periods, grid->cart.ndims);
    return MPI_SUCCESS;
}

int impl_cart_rank(struct comm *comm, const int *coords, int *rank)
{
    const struct topology *grid = comm->topology;
    int error = check_array(coords, grid->cart.ndims, "coords");
    if (error)
        return error;
    int found = 0;
    for (int dimension = 0; dimension < grid->cart.ndims; dimension++) {
        int coordinate = wrap(grid, dimension, coords[dimension]);
        if (coordinate == MPI_PROC_NULL)
            return fail(
                MPI_ERR_ARG,
                "coords[%d] is %d, but that dimension is not periodic and runs from 0 to %d",
                dimension, coords[dimension], grid->cart.dims[dimension] - 1);
        found = found * grid->cart.dims[dimension] + coordinate;
    }
    *rank = found;
    return MPI_SUCCESS;
}

int impl_cart_shift(struct comm *comm, int direction, int disp, int *rank_source, int *rank_dest)
{
    const struct topology *grid = comm->topology;
    if (direction < 0 || direction >= grid->cart.ndims)
        return fail(MPI_ERR_ARG, "direction is %d, and the grid has %d dimensions, counted from 0",
                    direction, grid->cart.ndims);
    *rank_source = shifted(grid, comm->rank, direction, -(int64_t)disp);
    *rank_dest = shifted(grid, comm->rank, direction, disp);
    return MPI_SUCCESS;
}
