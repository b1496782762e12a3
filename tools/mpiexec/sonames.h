/* Tells MPI libraries apart by name. The launcher and the audit module share this. */
#pragma once

#include <stdbool.h>
#include <string.h>

enum library_kind { LIBRARY_OTHER, LIBRARY_REPLACEABLE, LIBRARY_OPEN_MPI };

#define OPEN_MPI_ADVICE                                                                            \
    "which has Open MPI's own binary interface.\n"                                                 \
    "  Each rank would run alone as rank 0. Rebuild the program with RingMPI's mpicc, install\n"   \
    "  its MPICH build, or start it with Open MPI's mpiexec."

static inline bool name_starts_with(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

/* `name` has no folder, and may go on with a minor version or other text. */
static inline enum library_kind library_kind_of(const char *name)
{
    static const char *const replaceable[] = {
        "libmpi_abi.so.1", "libmpi.so.12",       "libmpifort.so.12",  "libmpicxx.so.12",
        "libmpich.so.12",  "libmpichfort.so.12", "libmpichcxx.so.12", NULL,
    };
    static const char *const open_mpi[] = {
        "libmpi.so.20",  "libmpi.so.40",  "libmpi.so.80", "libmpi_mpifh.so",
        "libmpi_usempi", "libmpi_cxx.so", NULL,
    };
    for (const char *const *known = replaceable; *known; known++)
        if (name_starts_with(name, *known))
            return LIBRARY_REPLACEABLE;
    for (const char *const *known = open_mpi; *known; known++)
        if (name_starts_with(name, *known))
            return LIBRARY_OPEN_MPI;
    return LIBRARY_OTHER;
}
