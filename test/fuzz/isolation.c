/* Takes the place of three calls, so that no input reaches the machine's files or its
 * list of addresses. A config file or a segment can name any file. */
#include "tools/symbols/elf_symbols.h"

#include <errno.h>
#include <ifaddrs.h>
#include <stdio.h>

FILE *open_any_file(const char *path, const char *mode) __asm__("__real_fopen");
FILE *open_no_file(const char *path, const char *mode) __asm__("__wrap_fopen");
int list_no_addresses(struct ifaddrs **interfaces) __asm__("__wrap_getifaddrs");
struct elf_file open_no_module(const char *path) __asm__("__wrap_elf_open");

/* Only libFuzzer writes, to keep its corpus and the inputs that fail. */
FILE *open_no_file(const char *path, const char *mode)
{
    if (*mode == 'w')
        return open_any_file(path, mode);
    errno = ENOENT;
    return NULL;
}

int list_no_addresses(struct ifaddrs **interfaces)
{
    (void)interfaces;
    errno = ENOSYS;
    return -1;
}

struct elf_file open_no_module(const char *path)
{
    (void)path;
    return (struct elf_file){0};
}
