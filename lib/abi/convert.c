/* Handles and statuses between languages. A status has one layout in all of them. */
#include "impl/convert.h"

#include "lib/abi/sentinels.h"

#include <string.h>

#define DEFINE_CONVERSIONS(prefix, type, kind)                                                     \
    int impl_##prefix##_toint(type handle)                                                         \
    {                                                                                              \
        return handle_for_fortran(kind, HANDLE_BITS(handle));                                      \
    }                                                                                              \
    type impl_##prefix##_fromint(int number)                                                       \
    {                                                                                              \
        return (type)handle_for_c(handle_from_fortran(kind, number));                              \
    }

DEFINE_CONVERSIONS(comm, MPI_Comm, OBJECT_COMM)
DEFINE_CONVERSIONS(errhandler, MPI_Errhandler, OBJECT_ERRHANDLER)
DEFINE_CONVERSIONS(file, MPI_File, OBJECT_FILE)
DEFINE_CONVERSIONS(group, MPI_Group, OBJECT_GROUP)
DEFINE_CONVERSIONS(info, MPI_Info, OBJECT_INFO)
DEFINE_CONVERSIONS(message, MPI_Message, OBJECT_MESSAGE)
DEFINE_CONVERSIONS(op, MPI_Op, OBJECT_OP)
DEFINE_CONVERSIONS(request, MPI_Request, OBJECT_REQUEST)
DEFINE_CONVERSIONS(session, MPI_Session, OBJECT_SESSION)
DEFINE_CONVERSIONS(type, MPI_Datatype, OBJECT_DATATYPE)
DEFINE_CONVERSIONS(win, MPI_Win, OBJECT_WIN)

static int copy_status(const void *from, void *to)
{
    if (!from || !to || is_ignored_fortran_status(from) || is_ignored_fortran_status(to))
        return fail(MPI_ERR_ARG, "a null or ignored status cannot be converted");
    memmove(to, from, sizeof(MPI_Status));
    return MPI_SUCCESS;
}

#define DEFINE_STATUS_COPY(function, from_type, to_type)                                           \
    int function(const from_type *from, to_type *to)                                               \
    {                                                                                              \
        return copy_status(from, to);                                                              \
    }

DEFINE_STATUS_COPY(impl_status_c2f, MPI_Status, MPI_Fint)
DEFINE_STATUS_COPY(impl_status_c2f08, MPI_Status, MPI_F08_status)
DEFINE_STATUS_COPY(impl_status_f082c, MPI_F08_status, MPI_Status)
DEFINE_STATUS_COPY(impl_status_f082f, MPI_F08_status, MPI_Fint)
DEFINE_STATUS_COPY(impl_status_f2c, MPI_Fint, MPI_Status)
DEFINE_STATUS_COPY(impl_status_f2f08, MPI_Fint, MPI_F08_status)
