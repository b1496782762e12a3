/* A handle's integer form is its 32 bits. */
#include "impl/convert.h"

#define DEFINE_CONVERSIONS(prefix, type)                                                           \
    int impl_##prefix##_toint(type handle)                                                         \
    {                                                                                              \
        return (int)HANDLE_BITS(handle);                                                           \
    }                                                                                              \
    type impl_##prefix##_fromint(int number)                                                       \
    {                                                                                              \
        return (type)(intptr_t)number;                                                             \
    }

DEFINE_CONVERSIONS(comm, MPI_Comm)
DEFINE_CONVERSIONS(errhandler, MPI_Errhandler)
DEFINE_CONVERSIONS(file, MPI_File)
DEFINE_CONVERSIONS(group, MPI_Group)
DEFINE_CONVERSIONS(info, MPI_Info)
DEFINE_CONVERSIONS(message, MPI_Message)
DEFINE_CONVERSIONS(op, MPI_Op)
DEFINE_CONVERSIONS(request, MPI_Request)
DEFINE_CONVERSIONS(session, MPI_Session)
DEFINE_CONVERSIONS(type, MPI_Datatype)
DEFINE_CONVERSIONS(win, MPI_Win)
