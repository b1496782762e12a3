#include "shm/cpu.h"

#include "shm/cgroup.h"
#include "shm/settings.h"

#include <sched.h>
#include <unistd.h>

static enum simd_level hardware_level(void)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return SIMD_AVX512;
    if (__builtin_cpu_supports("avx2"))
        return SIMD_AVX2;
#endif
    return SIMD_BASELINE;
}

enum simd_level cpu_simd_level(void)
{
    return (enum simd_level)min64(hardware_level(), setting_number(SETTING_SIMD));
}

int cpu_usable_count(void)
{
    cpu_set_t mask;
    int64_t count = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask)
                                                                  : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)max64(1, min64(count, cgroup_cpu_quota()));
}
