/* What the CPUs can do, and how many of them this process may use. */
#pragma once

#include <stdbool.h>

enum simd_level {
    SIMD_BASELINE, /* SSE2 on x86-64, NEON on aarch64 */
    SIMD_AVX2,
    SIMD_AVX512,
};

/* The widest level that the CPU has and RINGMPI_SIMD allows. */
enum simd_level cpu_simd_level(void);

/* Whether x86's `rep movsb` moves whole cache lines. */
bool cpu_has_fast_strings(void);

/* The smaller of the affinity mask and the cgroup's quota, and at least 1. */
int cpu_usable_count(void);
