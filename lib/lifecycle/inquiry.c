/* Versions and the processor's name. */
#include "impl/runtime.h"

#include "lib/lifecycle/attach.h"
#include "lib/process/runtime.h"

#include <stdio.h>

int impl_get_library_version(char *version, int *resultlen)
{
#if defined(RINGMPI_MPICH_ABI)
    const char *abi = "MPICH";
#elif defined(RINGMPI_OPENMPI_ABI)
    const char *abi = "openmpi"; /* programs take "Open MPI" for the vendor, and want its version */
#else
    const char *abi = "standard";
#endif
    *resultlen = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "RingMPI %s (MPI %d.%d, %s ABI)",
                          RINGMPI_VERSION, MPI_VERSION, MPI_SUBVERSION, abi);
    return MPI_SUCCESS;
}

int impl_get_processor_name(char *name, int *resultlen)
{
    *resultlen = runtime_host_name(name, MPI_MAX_PROCESSOR_NAME);
    return MPI_SUCCESS;
}

/* The standard gives this call no effect: it is there for profiling libraries to wrap. */
int impl_pcontrol(int level)
{
    (void)level;
    return MPI_SUCCESS;
}
