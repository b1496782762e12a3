#include "shm/os/cpus.h"

#include "shm/os/cgroup.h"
#include "shm/os/kernel_file.h"

#include <glob.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#if defined(__x86_64__)
#include "shm/os/x86.h"
#endif

#define CPU_FOLDER "/sys/devices/system/cpu"

enum { MOST_CACHES = 8 };

/* The loader has already asked the CPU, which takes microseconds in a virtual machine. */
enum simd_level cpu_widest_simd(void)
{
#if defined(__x86_64__)
    if (CPU_FEATURE_ACTIVE(AVX2))
        return SIMD_AVX2;
#endif
    return SIMD_BASELINE;
}

bool cpu_has_fast_strings(void)
{
#if defined(__x86_64__)
    return CPU_FEATURE_ACTIVE(ERMS);
#else
    return false;
#endif
}

bool cpu_has_fast_shared_cache(void)
{
#if defined(__x86_64__)
    return CPU_FEATURE_PRESENT(SSE4A); /* which only AMD has */
#else
    return false;
#endif
}

int64_t cpu_private_cache_bytes(void)
{
#ifdef _SC_LEVEL2_CACHE_SIZE
    return max64(sysconf(_SC_LEVEL2_CACHE_SIZE), 0);
#else
    return 0;
#endif
}

HOT int cpu_current(void)
{
    return sched_getcpu();
}

struct cpu_set cpus_allowed(void)
{
    struct cpu_set cpus = {0};
    sched_getaffinity(0, sizeof cpus, (cpu_set_t *)&cpus);
    return cpus;
}

void cpus_confine(const struct cpu_set *cpus)
{
    sched_setaffinity(0, sizeof *cpus, (const cpu_set_t *)cpus);
}

int cpu_usable_count(void)
{
    struct cpu_set allowed = cpus_allowed();
    int64_t count = cpu_set_count(&allowed);
    return (int)max64(1, min64(count ? count : sysconf(_SC_NPROCESSORS_ONLN), cgroup_cpu_quota()));
}

/* Parses a list such as "0-3,8". */
static struct cpu_set cpus_listed(char *list)
{
    struct cpu_set cpus = {0};
    while (*list >= '0' && *list <= '9') {
        long first = strtol(list, &list, 10);
        long last = *list == '-' ? strtol(list + 1, &list, 10) : first;
        for (long cpu = first; cpu <= last; cpu++)
            cpu_set_add(&cpus, (int)cpu);
        list += *list == ',';
    }
    return cpus;
}

/* A cache's index is usually its level, so the search starts there. */
static void list_cache(char *list, size_t capacity, int cpu, int level)
{
    for (int step = 0; step < MOST_CACHES && !list[0]; step++) {
        int index = (level + step) % MOST_CACHES;
        if (kernel_number("", CPU_FOLDER "/cpu%d/cache/index%d/level", cpu, index) == level)
            kernel_text(list, capacity, CPU_FOLDER "/cpu%d/cache/index%d/shared_cpu_list", cpu,
                        index);
    }
}

static void list_node(char *list, size_t capacity, int cpu)
{
    char *pattern = format_string(CPU_FOLDER "/cpu%d/node*/cpulist", cpu);
    glob_t files = {0};
    if (glob(pattern, 0, NULL, &files) == 0)
        kernel_text(list, capacity, "%s", files.gl_pathv[0]);
    globfree(&files);
    free(pattern);
}

struct cpu_set cpus_sharing(int cpu, enum hardware_level level)
{
    char list[4 * KIB] = "";
    if (level == HARDWARE_MACHINE)
        kernel_text(list, sizeof list, CPU_FOLDER "/possible");
    else if (level == HARDWARE_PACKAGE)
        kernel_text(list, sizeof list, CPU_FOLDER "/cpu%d/topology/core_siblings_list", cpu);
    else if (level == HARDWARE_NUMA_NODE)
        list_node(list, sizeof list, cpu);
    else if (level <= HARDWARE_L1_CACHE)
        list_cache(list, sizeof list, cpu, 1 + HARDWARE_L1_CACHE - (int)level);
    else if (level == HARDWARE_CORE)
        kernel_text(list, sizeof list, CPU_FOLDER "/cpu%d/topology/thread_siblings_list", cpu);
    else
        snprintf(list, sizeof list, "%d", cpu);
    return cpus_listed(list);
}
