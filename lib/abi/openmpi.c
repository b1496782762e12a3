/* What programs built for Open MPI import beside MPI's functions. */
#include "lib/api/frame.h"

#ifdef RINGMPI_OPENMPI_ABI

/* A program reserves room for its own copy of each object that it names, and the loader complains
 * if the sizes differ. Nothing is stored in them. */
enum {
    BYTES_OF_GROUP = 256,
    BYTES_OF_INFO = 256,
    BYTES_OF_MESSAGE = 256,
    BYTES_OF_REQUEST = 256,
    BYTES_OF_COMM = 512,
    BYTES_OF_DATATYPE = 512,
    BYTES_OF_SESSION = 512,
    BYTES_OF_WIN = 512,
    BYTES_OF_ERRHANDLER = 1024,
    BYTES_OF_FILE = 1536,
    BYTES_OF_OP = 2048,
};

#define DEFINE_OBJECT(symbol, kind, number)                                                        \
    EXPORT _Alignas(max_align_t) char storage_of_##symbol[BYTES_OF_##kind] __asm__(#symbol);
EXPORTED_OBJECTS(DEFINE_OBJECT)

#define ADDRESS_ROW(symbol, kind, number)                                                          \
    [PREDEFINED_BITS(OBJECT_##kind, number)] = storage_of_##symbol,
const void *const predefined_addresses[PREDEFINED_SLOTS] = {EXPORTED_OBJECTS(ADDRESS_ROW)};

#define DEFINE_CALLBACKS(prefix, type)                                                             \
    EXPORT int prefix##DUP_FN(type handle, int keyval, void *extra_state, void *value_in,          \
                              void *value_out, int *flag)                                          \
    {                                                                                              \
        (void)handle, (void)keyval, (void)extra_state;                                             \
        *(void **)value_out = value_in;                                                            \
        *flag = true;                                                                              \
        return MPI_SUCCESS;                                                                        \
    }                                                                                              \
    EXPORT int prefix##NULL_COPY_FN(type handle, int keyval, void *extra_state, void *value_in,    \
                                    void *value_out, int *flag)                                    \
    {                                                                                              \
        (void)handle, (void)keyval, (void)extra_state, (void)value_in, (void)value_out;            \
        *flag = false;                                                                             \
        return MPI_SUCCESS;                                                                        \
    }                                                                                              \
    EXPORT int prefix##NULL_DELETE_FN(type handle, int keyval, void *value, void *extra_state)     \
    {                                                                                              \
        (void)handle, (void)keyval, (void)value, (void)extra_state;                                \
        return MPI_SUCCESS;                                                                        \
    }

DEFINE_CALLBACKS(OMPI_C_MPI_, MPI_Comm)
DEFINE_CALLBACKS(OMPI_C_MPI_COMM_, MPI_Comm)
DEFINE_CALLBACKS(OMPI_C_MPI_TYPE_, MPI_Datatype)
DEFINE_CALLBACKS(OMPI_C_MPI_WIN_, MPI_Win)

#endif
