/* Keeps users' memory checkers useful: valgrind's memcheck, AddressSanitizer and LeakSanitizer.
 *
 * Memcheck remembers which bytes this process left unset, and does not see another process set
 * them. So users' data, which may hold unset padding, must count as set once it is in the segment,
 * or whatever lies there later would be reported. */
#pragma once

#include "shm/base/base.h"

extern bool memcheck_is_running HIDDEN;

/* Call first. */
void memcheck_detect(void);

/* Whether any of the three watches this process. */
bool memory_is_watched(void);

/* Makes the checkers report any access by this process to part of the segment, or stop that. */
void memory_forbid(const void *memory, size_t bytes);
void memory_allow(const void *memory, size_t bytes);

enum memcheck_request {
    MEMCHECK_MAKE_NO_ACCESS = 'M' << 24 | 'C' << 16,
    MEMCHECK_MAKE_SET = MEMCHECK_MAKE_NO_ACCESS + 2,
};

/* Returns whether memcheck answered. A client request is a sequence of instructions that does
 * nothing outside valgrind, spelt out here so that the build does not need valgrind's headers. */
static inline bool memcheck_ask(enum memcheck_request kind, const void *memory, size_t bytes)
{
    volatile uintptr_t request[6] = {kind, (uintptr_t)memory, bytes};
#if defined(__x86_64__)
    uintptr_t answer = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi;"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(request)
                     : "cc", "memory");
#elif defined(__aarch64__)
    register uintptr_t answer __asm__("x3") = 0;
    register volatile uintptr_t *words __asm__("x4") = request;
    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61;"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(words)
                     : "cc", "memory");
#else
    uintptr_t answer = request[5];
#endif
    return answer != 0;
}

static inline void memcheck_mark_set(const void *memory, size_t bytes)
{
    if (unlikely(memcheck_is_running))
        memcheck_ask(MEMCHECK_MAKE_SET, memory, bytes);
}
