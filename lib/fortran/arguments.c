#include "lib/fortran/arguments.h"

#include "lib/abi/sentinels.h"

#include <limits.h>
#include <stdatomic.h>

void *buffer_from_fortran(void *buffer)
{
    if (IS_SENTINEL(buffer, bottom))
        return MPI_BOTTOM;
    if (IS_SENTINEL(buffer, in_place))
        return MPI_IN_PLACE;
    return IS_SENTINEL(buffer, buffer_automatic) ? MPI_BUFFER_AUTOMATIC : buffer;
}

void *buffer_to_fortran(void *buffer)
{
    return buffer == MPI_BUFFER_AUTOMATIC ? SENTINEL(buffer_automatic) : buffer;
}

MPI_Status *status_from_fortran(MPI_Status *status)
{
    return is_ignored_fortran_status(status) ? MPI_STATUS_IGNORE : status;
}

int *weights_from_fortran(int *weights)
{
    if (IS_SENTINEL(weights, unweighted))
        return MPI_UNWEIGHTED;
    return IS_SENTINEL(weights, weights_empty) ? MPI_WEIGHTS_EMPTY : weights;
}

int *errcodes_from_fortran(int *errcodes)
{
    return IS_SENTINEL(errcodes, errcodes_ignore) ? MPI_ERRCODES_IGNORE : errcodes;
}

int keyval_from_fortran(int keyval)
{
#ifdef RINGMPI_MPICH_ABI
    /* In this ABI a predefined key is odd in C, and one more in Fortran. */
    bool is_predefined = (keyval > MPI_TAG_UB && keyval <= MPI_APPNUM + 1) ||
                         (keyval > MPI_WIN_BASE && keyval <= MPI_WIN_MODEL + 1);
    if (is_predefined && keyval % 2 == 0)
        return keyval - 1;
#endif
    return keyval;
}

#define DEFINE_ARRAY_CONVERSIONS(name, type, prefix)                                               \
    type *name##_from_fortran(struct scratch *scratch, MPI_Fint *handles, int64_t count)           \
    {                                                                                              \
        if (sizeof(type) == sizeof(MPI_Fint) || count <= 0)                                        \
            return (type *)(void *)handles;                                                        \
        type *converted = scratch_take(scratch, (size_t)count * sizeof *converted);                \
        for (int64_t i = 0; i < count; i++)                                                        \
            converted[i] = HANDLE_FROM_FORTRAN(prefix, handles[i]);                                \
        return converted;                                                                          \
    }                                                                                              \
    void name##_to_fortran(const type *converted, MPI_Fint *handles, int64_t count)                \
    {                                                                                              \
        for (int64_t i = 0; (const void *)converted != handles && i < count; i++)                  \
            handles[i] = HANDLE_TO_FORTRAN(prefix, converted[i]);                                  \
    }

DEFINE_ARRAY_CONVERSIONS(datatypes, MPI_Datatype, Type)
DEFINE_ARRAY_CONVERSIONS(infos, MPI_Info, Info)
DEFINE_ARRAY_CONVERSIONS(requests, MPI_Request, Request)

void count_from_one(int *indexes, int count)
{
    for (int i = 0; i < count; i++)
        if (indexes[i] != MPI_UNDEFINED)
            indexes[i]++;
}

struct comm_shape shape_of(MPI_Fint comm)
{
    return ringmpi_comm_shape((intptr_t)HANDLE_FROM_FORTRAN(Comm, comm));
}

bool is_root(MPI_Fint comm, int root)
{
    return shape_of(comm).rank == root;
}

/* MPI_ADDRESS gives the low half of an address, which is enough for differences. Programs also
 * use it whole, with MPI_BOTTOM, so the latest addresses are kept to look the other half up. */
enum { REMEMBERED_ADDRESSES = 4096 };
static _Atomic MPI_Aint addresses_given[REMEMBERED_ADDRESSES];
static _Atomic size_t addresses_given_count;

int address_to_fortran(MPI_Aint address)
{
    addresses_given[addresses_given_count++ % REMEMBERED_ADDRESSES] = address;
    return (int)address;
}

static MPI_Aint address_from_fortran(int address)
{
    size_t given = addresses_given_count;
    for (size_t age = 1; age <= given && age <= REMEMBERED_ADDRESSES; age++) {
        MPI_Aint whole = addresses_given[(given - age) % REMEMBERED_ADDRESSES];
        if ((int)whole == address)
            return whole;
    }
    return address;
}

MPI_Aint *addresses_from_fortran(struct scratch *scratch, const int *addresses, int count)
{
    MPI_Aint *converted = scratch_take(scratch, (size_t)max64(count, 0) * sizeof *converted);
    for (int i = 0; i < count; i++)
        converted[i] = address_from_fortran(addresses[i]);
    return converted;
}

int size_to_fortran(MPI_Aint size)
{
    return size < INT_MIN || size > INT_MAX ? MPI_UNDEFINED : (int)size;
}
