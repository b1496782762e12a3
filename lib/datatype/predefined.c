#include "lib/datatype/datatype.h"

#define PREDEFINE(handle, c_type)                                                                  \
    do {                                                                                           \
        static struct dtype type = {sizeof(c_type), 0,    sizeof(c_type), 0,                       \
                                    sizeof(c_type), true, #handle,        1};                      \
        static struct datatype datatype = {.type = &type, .committed = true};                      \
        object_predefine(&datatype.object, OBJECT_DATATYPE, HANDLE_BITS(handle));                  \
    } while (0)

AT_LOAD static void predefine_datatypes(void)
{
    PREDEFINE(MPI_BYTE, char);
    PREDEFINE(MPI_CHAR, char);
    PREDEFINE(MPI_INT, int);
    PREDEFINE(MPI_LONG, long);
    PREDEFINE(MPI_DOUBLE, double);
}
