/* What the CPUs can do, what they share, and which of them this process may use. */
#pragma once

#include "shm/os/cpu_set.h"

enum simd_level {
    SIMD_BASELINE, /* SSE2 on x86-64, NEON on aarch64 */
    SIMD_AVX2,
    SIMD_AVX512, /* only a value of RINGMPI_SIMD */
};

/* Leaves out AVX-512, which lowers the clock of many CPUs, and so slows the program's own code. */
enum simd_level cpu_widest_simd(void);

/* Whether x86's `rep movsb` moves whole cache lines. */
bool cpu_has_fast_strings(void);

/* Whether lines pass between cores faster through the L3 cache than from one L2 to another. */
bool cpu_has_fast_shared_cache(void);

/* Of one core's L2 cache, or 0 if that is not known. */
int64_t cpu_private_cache_bytes(void);

/* The one that runs the caller, or -1. */
int cpu_current(void);

/* The calling thread's affinity mask. It is empty on a machine with more CPUs than a set holds. */
struct cpu_set cpus_allowed(void);
void cpus_confine(const struct cpu_set *cpus);

/* The smaller of the affinity mask and the container's quota, and at least 1. */
int cpu_usable_count(void);

/* From the largest to the smallest. */
enum hardware_level {
    HARDWARE_MACHINE,
    HARDWARE_PACKAGE,
    HARDWARE_NUMA_NODE,
    HARDWARE_L3_CACHE,
    HARDWARE_L2_CACHE,
    HARDWARE_L1_CACHE,
    HARDWARE_CORE,
    HARDWARE_THREAD,
    HARDWARE_LEVEL_COUNT,
};

/* The CPUs of the part at `level` that holds `cpu`, or none if the system does not say. */
struct cpu_set cpus_sharing(int cpu, enum hardware_level level);
