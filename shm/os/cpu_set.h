/* A set of CPUs, by the system's numbers. All zeros is empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CPU_SET_CAPACITY = 1024, CPU_SET_WORDS = CPU_SET_CAPACITY / 64 };

struct cpu_set {
    uint64_t words[CPU_SET_WORDS];
};

static inline bool cpu_set_has(const struct cpu_set *set, int cpu)
{
    return cpu >= 0 && cpu < CPU_SET_CAPACITY && set->words[cpu / 64] >> cpu % 64 & 1;
}

static inline void cpu_set_add(struct cpu_set *set, int cpu)
{
    if (cpu >= 0 && cpu < CPU_SET_CAPACITY)
        set->words[cpu / 64] |= (uint64_t)1 << cpu % 64;
}

static inline struct cpu_set cpu_set_within(struct cpu_set set, const struct cpu_set *bounds)
{
    for (int i = 0; i < CPU_SET_WORDS; i++)
        set.words[i] &= bounds->words[i];
    return set;
}

static inline int cpu_set_count(const struct cpu_set *set)
{
    int count = 0;
    for (int i = 0; i < CPU_SET_WORDS; i++)
        count += __builtin_popcountll(set->words[i]);
    return count;
}

/* -1 if it is empty. */
static inline int cpu_set_first(const struct cpu_set *set)
{
    for (int i = 0; i < CPU_SET_WORDS; i++)
        if (set->words[i])
            return 64 * i + __builtin_ctzll(set->words[i]);
    return -1;
}
