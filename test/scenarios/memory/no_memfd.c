/* A library to preload, for a system that forbids memfd_create(). */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <sys/syscall.h>

long syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_memfd_create) {
        errno = ENOSYS;
        return -1;
    }
    long (*real)(long number, ...) = dlsym(RTLD_NEXT, "syscall");
    return real(number, a, b, c, d, e, f);
}
