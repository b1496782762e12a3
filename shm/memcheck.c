#include "shm/memcheck.h"

bool memcheck_is_running;

/* AddressSanitizer defines these, and LeakSanitizer the first. */
void __lsan_do_leak_check(void) __attribute__((weak));
void __asan_poison_memory_region(const volatile void *memory, size_t bytes) __attribute__((weak));
void __asan_unpoison_memory_region(const volatile void *memory, size_t bytes) __attribute__((weak));

bool memory_is_watched(void)
{
    return __lsan_do_leak_check || memcheck_is_running;
}

void memory_forbid(const void *memory, size_t bytes)
{
    memcheck_ask(MEMCHECK_MAKE_NO_ACCESS, memory, bytes);
    if (__asan_poison_memory_region)
        __asan_poison_memory_region(memory, bytes);
}

void memory_allow(const void *memory, size_t bytes)
{
    memcheck_ask(MEMCHECK_MAKE_SET, memory, bytes);
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(memory, bytes);
}

void memcheck_detect(void)
{
    memcheck_is_running = memcheck_ask(MEMCHECK_MAKE_SET, &memcheck_is_running, sizeof(bool));
}
