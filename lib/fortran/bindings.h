/* What the generated Fortran bindings include. */
#pragma once

#include "lib/fortran/arguments.h"
#include "lib/fortran/callbacks.h"
#include "lib/fortran/sections.h"
#include "lib/fortran/strings.h"

#include <stdlib.h>

/* MPI_SIZEOF for the types that have this size. */
#define DEFINE_SIZEOF(bytes)                                                                       \
    static void sizeof_##bytes(const void *variable, int *size, int *ierror)                       \
    {                                                                                              \
        (void)variable;                                                                            \
        *size = (bytes);                                                                           \
        *ierror = MPI_SUCCESS;                                                                     \
    }
