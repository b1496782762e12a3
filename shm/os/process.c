#include "shm/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>

/* Opening a stranger's pipe or device would disturb it. */
int process_open_file(int number, int fd)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", number, fd);
    struct stat file;
    errno = ESRCH;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_nlink > 0)
        return -1;
    return open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

bool process_read(int pid, void *copy, uintptr_t address, size_t bytes)
{
    struct iovec here = {copy, bytes};
    struct iovec there = {(void *)address, bytes};
    return process_vm_readv(pid, &here, 1, &there, 1, 0) == (ssize_t)bytes;
}

bool process_write(int pid, uintptr_t address, const void *data, size_t bytes)
{
    struct iovec here = {(void *)data, bytes};
    struct iovec there = {(void *)address, bytes};
    return process_vm_writev(pid, &here, 1, &there, 1, 0) == (ssize_t)bytes;
}
