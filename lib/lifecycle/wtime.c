#include "lib/lifecycle/wtime.h"

#include "impl/runtime.h"
#include "lib/object/observer.h"
#include "lib/process/runtime.h"

#include <time.h>

/* The job's start, because programs keep times in single precision. It stays 0 in virtual time,
 * and nothing else is published with it. */
static _Atomic int64_t origin;

void wtime_forget_origin(void)
{
    origin = 0;
}

static COLD int64_t time_without_origin(void)
{
    if (IS_OBSERVED(clock_reading))
        return observers->clock_reading(true);
    int64_t start = runtime.job ? runtime.job->started_at : clock_nanoseconds();
    atomic_compare_exchange_strong(&origin, &(int64_t){0}, start);
    return clock_nanoseconds() - origin;
}

double impl_wtime(void)
{
    int64_t known = atomic_load_explicit(&origin, memory_order_relaxed);
    return (double)(likely(known) ? clock_nanoseconds() - known : time_without_origin()) * 1e-9;
}

double impl_wtick(void)
{
    struct timespec resolution;
    clock_getres(CLOCK_MONOTONIC, &resolution);
    return (double)resolution.tv_sec + (double)resolution.tv_nsec * 1e-9;
}
