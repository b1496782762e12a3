#include "shm/cpu.h"

#include "shm/os/cgroup.h"
#include "shm/settings/settings.h"

#include <sched.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <sys/platform/x86.h>
#endif

/* The loader has already asked the CPU, which takes microseconds in a virtual machine. */
static enum simd_level hardware_level(void)
{
#if defined(__x86_64__)
    /* Every CPU with these has AVX512VL too, for which glibc's macro overflows an int. */
    if (CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ))
        return SIMD_AVX512;
    if (CPU_FEATURE_ACTIVE(AVX2))
        return SIMD_AVX2;
#endif
    return SIMD_BASELINE;
}

enum simd_level cpu_simd_level(void)
{
    return (enum simd_level)min64(hardware_level(), setting_number(SETTING_SIMD));
}

bool cpu_has_fast_strings(void)
{
#if defined(__x86_64__)
    return CPU_FEATURE_ACTIVE(ERMS);
#else
    return false;
#endif
}

int cpu_usable_count(void)
{
    cpu_set_t mask;
    int64_t count = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask)
                                                                  : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)max64(1, min64(count, cgroup_cpu_quota()));
}
