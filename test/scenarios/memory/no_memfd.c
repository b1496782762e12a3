/* A library to preload, for a system that forbids memfd_create(). */
#include <errno.h>

int memfd_create(const char *name, unsigned flags)
{
    (void)name;
    (void)flags;
    errno = ENOSYS;
    return -1;
}
