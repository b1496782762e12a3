/* Takes the place of two library calls, so that no input reaches the machine's files or its
 * list of addresses. A config file can name any file. */
#include <errno.h>
#include <ifaddrs.h>
#include <stdio.h>

FILE *open_no_file(const char *path, const char *mode) __asm__("__wrap_fopen");
int list_no_addresses(struct ifaddrs **interfaces) __asm__("__wrap_getifaddrs");

FILE *open_no_file(const char *path, const char *mode)
{
    (void)path;
    (void)mode;
    errno = ENOENT;
    return NULL;
}

int list_no_addresses(struct ifaddrs **interfaces)
{
    (void)interfaces;
    errno = ENOSYS;
    return -1;
}
