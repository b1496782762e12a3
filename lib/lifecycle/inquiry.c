/* Versions, the processor's name and the clock. */
#include "impl/runtime.h"

#include "lib/lifecycle/attach.h"
#include "lib/process/runtime.h"

#include <stdio.h>
#include <time.h>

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

/* Counts from the job's start, because programs keep times in single precision. The origin never
 * changes, and nothing else is published with it. */
static int64_t time_origin(void)
{
    static _Atomic int64_t origin;
    int64_t known = atomic_load_explicit(&origin, memory_order_relaxed);
    if (likely(known))
        return known;
    int64_t start = runtime.job ? runtime.job->started_at : clock_nanoseconds();
    return atomic_compare_exchange_strong(&origin, &known, start) ? start : known;
}

double impl_wtime(void)
{
    int64_t origin = time_origin();
    return (double)(clock_nanoseconds() - origin) * 1e-9;
}

double impl_wtick(void)
{
    struct timespec resolution;
    clock_getres(CLOCK_MONOTONIC, &resolution);
    return (double)resolution.tv_sec + (double)resolution.tv_nsec * 1e-9;
}

/* The standard gives this call no effect: it is there for profiling libraries to wrap. */
int impl_pcontrol(int level)
{
    (void)level;
    return MPI_SUCCESS;
}
