#include "shm/memcheck.h"

bool memcheck_is_running;

/* Both sanitizers define this. */
void __lsan_do_leak_check(void) __attribute__((weak));

bool memory_is_watched(void)
{
    return __lsan_do_leak_check || memcheck_is_running;
}

/* The priority puts it before the constructors that ask. */
__attribute__((constructor(101))) static void detect_memcheck(void)
{
    memcheck_is_running = memcheck_request_set(&memcheck_is_running, sizeof memcheck_is_running);
}
