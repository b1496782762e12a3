/* CPU_FEATURE_ACTIVE() and CPU_FEATURE_PRESENT(). From glibc 2.33 on they use what the loader has
 * already asked the CPU, which takes microseconds in a virtual machine. */
#pragma once

#if __has_include(<sys/platform/x86.h>)

#include <sys/platform/x86.h>

#else

#include <cpuid.h>
#include <stdbool.h>

enum x86_register { EAX, EBX, ECX, EDX };

/* The bits of XCR0 that say that the kernel saves these registers. */
enum { NO_STATE = 0, YMM_STATE = 0x6 };

/* The arguments of x86_has() for each feature. */
#define FEATURE_OSXSAVE 1, 0, ECX, 27, NO_STATE
#define FEATURE_AVX2 7, 0, EBX, 5, YMM_STATE
#define FEATURE_ERMS 7, 0, EBX, 9, NO_STATE
#define FEATURE_SSE4A 0x80000001, 0, ECX, 6, NO_STATE

#define CPU_FEATURE_ACTIVE(name) x86_has(FEATURE_##name)
#define CPU_FEATURE_PRESENT(name) x86_has(FEATURE_##name)

static inline bool x86_has(unsigned leaf, unsigned subleaf, enum x86_register where, int bit,
                           unsigned state)
{
    unsigned answer[4] = {0};
    __get_cpuid_count(leaf, subleaf, &answer[EAX], &answer[EBX], &answer[ECX], &answer[EDX]);
    unsigned saved = NO_STATE;
    if (state != NO_STATE && x86_has(FEATURE_OSXSAVE))
        __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    return answer[where] >> bit & 1 && (saved & state) == state;
}

#endif
