/* A library to preload. In each process of the program FAIL_IN, it refuses request FAIL_NUMBER for
 * FAIL_RESOURCE (memory, mapping or process), and leaves a file named "injected". */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* dlsym() allocates, so these three cannot be found with it. */
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *memory, size_t bytes);

static const char *failing_resource;
static _Atomic long countdown;

__attribute__((constructor)) static void read_orders(void)
{
    const char *program = getenv("FAIL_IN");
    const char *number = getenv("FAIL_NUMBER");
    if (program && number && strcmp(program, program_invocation_short_name) == 0) {
        countdown = strtol(number, NULL, 10);
        failing_resource = getenv("FAIL_RESOURCE");
    }
}

static bool refuses(const char *resource, int error)
{
    if (!failing_resource || strcmp(resource, failing_resource) != 0 || --countdown != 0)
        return false;
    close(creat("injected", S_IRUSR | S_IWUSR));
    errno = error;
    return true;
}

void *malloc(size_t bytes)
{
    return refuses("memory", ENOMEM) ? NULL : __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes)
{
    return refuses("memory", ENOMEM) ? NULL : __libc_calloc(count, bytes);
}

void *realloc(void *memory, size_t bytes)
{
    return refuses("memory", ENOMEM) ? NULL : __libc_realloc(memory, bytes);
}

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

void *mmap(void *address, size_t bytes, int protection, int flags, int fd, off_t offset)
{
    if (refuses("mapping", ENOMEM))
        return (void *)-1;
    return REAL(mmap)(address, bytes, protection, flags, fd, offset);
}

pid_t fork(void)
{
    return refuses("process", EAGAIN) ? -1 : REAL(fork)();
}

/* The real one cannot return through a wrapper. */
pid_t vfork(void)
{
    return fork();
}

int posix_spawn(pid_t *pid, const char *path, const void *actions, const void *attributes,
                char *const *arguments, char *const *environment)
{
    if (refuses("process", EAGAIN))
        return EAGAIN;
    return REAL(posix_spawn)(pid, path, actions, attributes, arguments, environment);
}

int pthread_create(void *thread, const void *attributes, void *(*run)(void *), void *argument)
{
    if (refuses("process", EAGAIN))
        return EAGAIN;
    return REAL(pthread_create)(thread, attributes, run, argument);
}
